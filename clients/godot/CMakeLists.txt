cmake_minimum_required(VERSION 3.16)
project(tickwire-godot LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_subdirectory(../c c EXCLUDE_FROM_ALL)

# The file's name is the one that addon/tickwire.gdextension lists for the platform.
string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
include(CheckSymbolExists)
check_symbol_exists(__aarch64__ "" TARGETS_ARM64)
if(TARGETS_ARM64)
  set(processor arm64)
else()
  set(processor x86_64)
endif()

add_library(tickwire-godot MODULE src/godot.c src/native.c)
target_link_libraries(tickwire-godot PRIVATE tickwire::tickwire-static)
get_directory_property(warnings DIRECTORY ../c COMPILE_OPTIONS)
target_compile_options(tickwire-godot PRIVATE ${warnings})
set_target_properties(tickwire-godot PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden PREFIX lib
                                                OUTPUT_NAME tickwire.${system}.${processor})

install(TARGETS tickwire-godot DESTINATION addons/tickwire/bin)
install(DIRECTORY addon/ DESTINATION addons/tickwire)
