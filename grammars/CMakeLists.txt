# Builds tree-sitter's Python grammar from its makers' packages, pinned by version and checksum.
# The source comes from RETURNN_LINT_GRAMMAR_DIR, or else through pip, or else through npm.
set(version 0.23.6)
set(npm_checksum aab5b860d93dbf84b37fed532f7dacc0468ede5387d0c74911d68f964287662a)
set(RETURNN_LINT_GRAMMAR_DIR "" CACHE PATH "An unpacked tree-sitter-python ${version}, for builds without a network")
set(here "${CMAKE_CURRENT_BINARY_DIR}")

function(fetch_with_pip)
    find_program(Python_EXECUTABLE NAMES python3 python)
    execute_process(
        COMMAND "${Python_EXECUTABLE}" -m pip download --quiet --disable-pip-version-check --no-deps --require-hashes
                --requirement "${CMAKE_CURRENT_SOURCE_DIR}/requirements.txt" --dest "${here}/pip"
        RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        return()
    endif()
    file(GLOB archives "${here}/pip/*.tar.gz")
    foreach(archive IN LISTS archives)
        file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${here}/pip")
    endforeach()
    file(GLOB headers "${here}/pip/*/tree_sitter/core/lib/src/*.h")
    file(COPY ${headers} DESTINATION "${here}/package/src/tree_sitter")
    file(COPY "${here}/pip/tree_sitter_python-${version}/src" DESTINATION "${here}/package")
endfunction()

function(fetch_with_npm)
    execute_process(COMMAND npm pack --silent tree-sitter-python@${version}
        WORKING_DIRECTORY "${here}" OUTPUT_QUIET RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        return()
    endif()
    set(archive "${here}/tree-sitter-python-${version}.tgz")
    file(SHA256 "${archive}" actual)
    if(NOT actual STREQUAL npm_checksum)
        message(FATAL_ERROR "${archive} does not have the pinned checksum")
    endif()
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${here}")
endfunction()

if(RETURNN_LINT_GRAMMAR_DIR)
    set(source "${RETURNN_LINT_GRAMMAR_DIR}/src")
else()
    set(source "${here}/package/src")
    foreach(client pip npm)
        if(NOT EXISTS "${source}/parser.c")
            message(STATUS "Fetching tree-sitter-python ${version} with ${client}")
            cmake_language(CALL fetch_with_${client})
        endif()
    endforeach()
endif()
if(NOT EXISTS "${source}/parser.c" OR NOT EXISTS "${source}/tree_sitter/parser.h")
    message(FATAL_ERROR "The source of tree-sitter-python ${version} is missing. Install pip or npm, or unpack "
        "the result of `npm pack tree-sitter-python@${version}` and name it with -DRETURNN_LINT_GRAMMAR_DIR=...")
endif()

# The archive with the headers holds all of tree-sitter. Built as one file, it is a sixth quicker than the system's.
file(GLOB runtime "${here}/pip/*/tree_sitter/core/lib")
if(runtime)
    add_library(tree_sitter STATIC "${runtime}/src/lib.c")
    target_include_directories(tree_sitter PRIVATE "${runtime}/include" "${runtime}/src")
    set(TREE_SITTER_INCLUDE_DIR "${runtime}/include")
    set(TREE_SITTER_LIBRARY tree_sitter)
elseif(NOT TREE_SITTER_LIBRARY)
    message(FATAL_ERROR "pip could not fetch tree-sitter. Install libtree-sitter-dev, or conda-forge's libtree-sitter.")
endif()

add_library(tree_sitter_python STATIC "${source}/parser.c" "${source}/scanner.c")
target_include_directories(tree_sitter_python PRIVATE "${source}")
target_include_directories(tree_sitter_python SYSTEM INTERFACE "${TREE_SITTER_INCLUDE_DIR}")
# Not every build of the runtime exports its allocator.
target_compile_definitions(tree_sitter_python PRIVATE ts_malloc=malloc ts_calloc=calloc ts_realloc=realloc ts_free=free)
target_link_libraries(tree_sitter_python PUBLIC "${TREE_SITTER_LIBRARY}")
