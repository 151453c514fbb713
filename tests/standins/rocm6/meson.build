libraries = []
foreach name, library : rocm_libraries['6']
  libraries += shared_library(name, kwargs: library)
endforeach
standins += {'rocm6': libraries}
