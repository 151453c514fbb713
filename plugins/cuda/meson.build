plugins += {
  'cuda': {
    'sources': [files('driver.c', 'nvrtc.c', 'toolkit.c'), files('../common/vendor/staging.c'), vendor_sources],
    'c_args': '-DVENDOR_CUDA',
  },
}
