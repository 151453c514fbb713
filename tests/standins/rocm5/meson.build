libraries = []
foreach name, library : rocm_libraries['5']
  libraries += shared_library(name, kwargs: library)
endforeach
standins += {'rocm5': libraries}
