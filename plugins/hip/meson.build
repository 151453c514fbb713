plugins += {
  'hip': {
    'sources': [files('compiler.c', 'libraries.c', 'rocm.c'), files('../common/vendor/staging.c'), vendor_sources],
    'c_args': '-DVENDOR_HIP',
  },
}
