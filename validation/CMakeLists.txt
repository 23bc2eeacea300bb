# Each unit/test_*.c is one cmocka program. The other C files there are shared helpers.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
file(GLOB tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB helpers CONFIGURE_DEPENDS unit/*.c)
list(REMOVE_ITEM helpers ${tests})

foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} ${helpers})
  target_link_libraries(${name} PRIVATE kmc_io kmc_gpu PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
