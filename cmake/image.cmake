# TypeScript -> units -> snapshot -> code caches -> an object file that holds the result.
find_program(NODE node REQUIRED)
file(GLOB_RECURSE typescript CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.ts ${PROJECT_SOURCE_DIR}/src/*.css)
file(GLOB unit_tools ${PROJECT_SOURCE_DIR}/tools/units/*.ts)
file(CONFIGURE OUTPUT typescript.list CONTENT "${typescript}") # So that a removed file counts.

add_custom_command(
  OUTPUT units.stamp
  COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/tools/units/build.ts ${PROJECT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -E touch units.stamp
  DEPENDS ${typescript} ${unit_tools} ${PROJECT_BINARY_DIR}/typescript.list
          ${PROJECT_SOURCE_DIR}/package-lock.json
  COMMENT "Compiling TypeScript")

add_custom_command(
  OUTPUT image.bin
  COMMAND image_builder declarations types/binding
  COMMAND image_builder snapshot units snapshot.bin
  COMMAND image_builder caches snapshot.bin image.bin
  DEPENDS image_builder units.stamp
  COMMENT "Building the snapshot and code caches")

# Not left to the compiler rule, because ccache does not see what .incbin reads.
add_custom_command(
  OUTPUT image.o
  COMMAND ${CMAKE_CXX_COMPILER} -c ${PROJECT_SOURCE_DIR}/cmake/image.s -o image.o
  DEPENDS image.bin ${PROJECT_SOURCE_DIR}/cmake/image.s
  COMMENT "Embedding the image")
