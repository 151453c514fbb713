portable_sources += files('declaration.c', 'generate.c', 'lines.c', 'tokens.c', 'user.c')
kernel_files += files(
  '../kernels/user/user_atomics.h',
  '../kernels/user/user_dialect.h',
  '../kernels/user/user_entry.h',
  '../kernels/user/user_half.h',
  '../kernels/user/user_numbers.h',
  '../kernels/user/user_range.h',
  '../kernels/user/user_subgroups.h',
  '../kernels/user/user_vectors.h',
)
