subdir('common')

# Each folder adds its entry: name -> its sources, and any of the other keys read below.
plugins = {}
subdir('portable')
foreach plugin_folder : ['cuda', 'hip', 'levelzero', 'opencl', 'cpu']
  if get_option(plugin_folder).allowed()
    subdir(plugin_folder)
  endif
endforeach

plugin_modules = {}
all_plugins = []
foreach name, plugin : plugins
  module = shared_module(
    name,
    plugin['sources'],
    name_prefix: '',
    c_args: plugin.get('c_args', []),
    dependencies: [plugin_common_dep, plugin.get('dependencies', [])],
    link_with: plugin.get('link_with', []),
    link_args: get_option('b_lundef') ? ['-Wl,--no-undefined'] : [],
    install: true,
    install_dir: get_option('libdir') / plugin_subdir,
  )
  plugin_modules += {name: module}
  all_plugins += module
endforeach
plugin_names = plugins.keys()

# The core looks for plugins beside itself, so give the build tree the installed layout.
build_plugin_link = meson.project_build_root() / 'core' / plugin_subdir
run_command('mkdir', '-p', fs.parent(build_plugin_link), check: true)
run_command('ln', '-sfn', '../../plugins', build_plugin_link, check: true)
