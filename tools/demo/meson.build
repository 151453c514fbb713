anygpu_demo = executable('anygpu-demo', 'tones.c', dependencies: [anygpu_dep, m_dep])
