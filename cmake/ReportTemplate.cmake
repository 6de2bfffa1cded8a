# cmake -DPAGE=FOLDER -DVEGA=FOLDER -DOUTPUT=FILE.html -P ReportTemplate.cmake
cmake_minimum_required(VERSION 3.21)
file(READ ${PAGE}/page.html page)
file(READ ${PAGE}/page.css style)
file(READ ${PAGE}/notices.txt notices)

# Debian has no bundle of Vega. Each package that the charts need becomes a function for parts/vega.js to call.
foreach(name canvas dataflow encode event-selector expression format functions interpreter loader parser runtime
             scale scenegraph selection statistics time transforms util view view-transforms)
  file(READ ${VEGA}/vega-${name}.min.js code)
  string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" code "${code}")
  string(APPEND vega "\"vega-${name}\"(exports, module, require) {${code}},\n")
endforeach()

# A page that is one file cannot import, so the modules are joined into one, each after those that it imports.
# Their top-level names must therefore differ.
function(join_module path)
  file(REAL_PATH ${path} path)
  if(path IN_LIST joined)
    return()
  endif()
  list(APPEND joined ${path})
  file(READ ${path} code)
  cmake_path(GET path PARENT_PATH folder)
  string(REGEX MATCHALL " from \"[^\"]*\\.js\"" imports "${code}")
  foreach(import ${imports})
    string(REGEX REPLACE ".*\"(.*)\"" "\\1" import "${import}")
    join_module(${folder}/${import})
  endforeach()
  string(REGEX REPLACE "\nimport [^;]*;" "" code "${code}")
  string(REPLACE "\nexport " "\n" code "${code}")
  set(joined ${joined} PARENT_SCOPE)
  set(script "${script}${code}\n" PARENT_SCOPE)
endfunction()
join_module(${PAGE}/main.js)

string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "${page}")
