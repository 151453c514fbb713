arch_options = {
  'cuda': get_option('nvidia_arch'),
  'hip': get_option('hip_arch'),
  'levelzero': get_option('levelzero_arch'),
}

# Meson takes -Dcuda_arch for an option of a compiler that this project does not use. It keeps it
# with the build folder's other options, but shows it only in its log.
cuda_arch = run_command(
  'sed',
  '-nE',
  '/^Build Options:/ s/.* .?-Dcuda_arch=([^ ]*).*/\\1/p',
  meson.project_build_root() / 'meson-logs' / 'meson-log.txt',
  check: false,
).stdout().strip()
if cuda_arch != ''
  if arch_options['cuda'] not in [['auto'], cuda_arch.split(',')]
    warning(f'cuda_arch is @cuda_arch@, so nvidia_arch is ignored')
  endif
  arch_options += {'cuda': cuda_arch.split(',')}
endif

# What `auto` takes, of the targets that the compiler knows. For CUDA it is the oldest of each kind.
usual_targets = [
  ['gfx906', 'gfx908', 'gfx90a', 'gfx942', 'gfx950'],
  ['gfx1030', 'gfx1100', 'gfx1101', 'gfx1102', 'gfx1151', 'gfx1200', 'gfx1201'],
  'spirv',
]
usual_targets = ' '.join(usual_targets).split()

# The build tree has the installed layout, through links.
build_plugin_folder = meson.project_build_root() / 'plugins'
run_command('find', build_plugin_folder, '-type', 'l', '-name', '*.agpack', '-delete', check: false)

all_packs = []
foreach backend, wanted : arch_options
  if wanted.length() > 1 and ('auto' in wanted or 'none' in wanted)
    error(f'@backend@_arch takes auto or none alone, and not in a list')
  elif wanted in [[], ['none']]
    summary(backend, 'none', section: 'Kernel packs')
    continue
  endif

  obstacle = ''
  if backend not in plugin_modules
    obstacle = f'@backend@.so is not built'
  elif meson.is_cross_build() or get_option('b_sanitize') != 'none'
    obstacle = 'a cross or sanitized build cannot run the compiler; use `anygpu precompile`'
  else
    lister = meson.current_build_dir() / f'list-@backend@-targets'
    run_command(
      cc.cmd_array(),
      get_option('c_args'),
      plugins[backend].get('c_args', []),
      ['-O0', '-w', '-D_GNU_SOURCE', '-o', lister],
      ['-I', meson.project_source_root(), '-I', meson.project_source_root() / 'include'],
      [files('list_targets.c'), plugins[backend]['sources'], plugin_common_sources],
      ['-pthread', '-ldl', '-lm'],
      check: true,
    )
    listed = run_command(lister, check: false)
    known = listed.stdout().split()
    if listed.returncode() != 0
      obstacle = listed.stdout().strip()
    endif
  endif
  if obstacle != '' and wanted != ['auto']
    error(f'@backend@_arch cannot be built: @obstacle@')
  elif obstacle != ''
    summary(backend, 'none: ' + obstacle.split(' (')[0], section: 'Kernel packs')
    continue
  endif

  targets = []
  if wanted == ['auto']
    kinds = []
    foreach target : known
      kind = target.split('_')[0]
      if backend == 'cuda' ? kind not in kinds : target in usual_targets
        targets += target
      endif
      kinds += kind
    endforeach
  else
    foreach target : wanted
      if target not in known
        valid = ', '.join(known)
        error(f'@backend@_arch cannot build "@target@". It takes auto, none, or a list of: @valid@')
      elif target not in targets
        targets += target
      endif
    endforeach
  endif
  summary(backend, targets == [] ? 'none' : targets, section: 'Kernel packs', list_sep: ', ')

  foreach target : targets
    pack = f'@backend@-@target@.agpack'
    # One at a time, as each uses every core. The cache spares the modules that have not changed.
    all_packs += custom_target(
      pack,
      output: pack,
      command: [anygpu_command, 'precompile', f'@backend@:@target@', '-o', '@OUTPUT@'],
      env: {
        'ANYGPU_CACHE_DIR': meson.current_build_dir() / 'cache' / target,
        'ANYGPU_DISABLE': '',
        'ANYGPU_PLUGIN_PATH': '',
      },
      depends: [plugin_modules[backend], plugin_modules['portable']],
      console: true,
      install: true,
      install_dir: get_option('libdir') / plugin_subdir,
      install_tag: f'@backend@-@target@',
    )
    run_command('mkdir', '-p', build_plugin_folder, check: true)
    run_command('ln', '-sf', '..' / 'packs' / pack, build_plugin_folder, check: true)
  endforeach
endforeach
