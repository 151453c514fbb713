libraries = []
foreach name, library : rocm_libraries['7']
  libraries += shared_library(name, kwargs: library)
endforeach
standins += {'rocm7': libraries}
