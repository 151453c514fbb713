portable_sources += files('factor.c')
kernel_files += files('../kernels/factor/factor_numbers.h')
