plugins += {
  'cuda': {
    'sources': [files('driver.c', 'nvrtc.c', 'toolkit.c'), vendor_sources],
    'c_args': '-DVENDOR_CUDA',
  },
}
