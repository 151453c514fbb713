plugins += {
  'cuda': {
    'sources': [files('driver.c', 'toolkit.c'), vendor_sources],
    'c_args': '-DVENDOR_CUDA',
  },
}
