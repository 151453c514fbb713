bytecode_disguise = shared_module(
  'portable',
  'disguise.c',
  name_prefix: '',
  c_args: '-DREAL_PORTABLE="@0@"'.format(plugin_modules['portable'].full_path()),
  include_directories: project_includes,
  dependencies: dl_dep,
)
bytecode_forms_dep = declare_dependency(
  link_with: static_library(
    'bytecode_forms',
    'forms.c',
    c_args: '-DDISGUISED_PORTABLE="@0@"'.format(bytecode_disguise.full_path()),
    include_directories: project_includes,
    dependencies: check_dep,
  ),
  dependencies: test_support_dep,
)
test_same_bits = executable(
  'test_same_bits',
  'test_same_bits.c',
  'random_case.c',
  dependencies: bytecode_forms_dep,
)
