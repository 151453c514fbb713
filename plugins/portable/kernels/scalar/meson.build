kernel_files += files(
  'scalar.h',
  'scalar_bits.h',
  'scalar_cast.h',
  'scalar_complex.h',
  'scalar_complex_elementary.h',
  'scalar_half.h',
  'scalar_integer.h',
  'scalar_order.h',
  'scalar_product.h',
  'scalar_real.h',
)
