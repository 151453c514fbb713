cpu_sources += files('builtin.c')

# Each family is compiled once for each of its types, as module.h lists them.
builtin_types = {
  'matmul': ['b8', 'u8', 'u16', 'u32', 'u64', 'f16', 'bf16', 'f32', 'f64', 'c64', 'c128'],
  'fft': ['c64', 'c128'],
  'factor': ['f32', 'f64', 'c64', 'c128'],
  'eigen': ['f32', 'f64', 'c64', 'c128'],
  'arrays': ['u32', 'u64', 'f32', 'f64', 'c64', 'c128'],
  'products': ['f32', 'f64', 'c64', 'c128'],
  'scatter': ['u32', 'u64', 'f32', 'f64', 'c64', 'c128'],
  'count': ['u64', 'f32', 'f64'],
  'signals': ['u32', 'u64', 'f32', 'f64', 'c64', 'c128'],
}
foreach family, tags : builtin_types
  foreach tag : tags
    type_id = tag == 'b8' ? 'BOOL' : tag.to_upper()
    cpu_libraries += static_library(
      f'builtin_@family@_@tag@',
      family + '.c',
      c_args: [cpu_optimization, f'-DELEMENT=@tag@', f'-DAG_USES_@type_id@'],
      include_directories: project_includes,
      pic: true,
    )
  endforeach
endforeach
