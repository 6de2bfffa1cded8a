# Builds report_template.c: the page of --report as one file, with its style, its scripts and Vega.
find_path(VEGA_FOLDER vega-view.min.js PATH_SUFFIXES share/javascript/vega REQUIRED
          DOC "Vega's packages as vega-NAME.min.js (Debian's libjs-vega)")
set(page_folder ${PROJECT_SOURCE_DIR}/cli/report/page)
set(scripts ${PROJECT_SOURCE_DIR}/cmake)
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS ${page_folder}/*)
add_custom_command(
  OUTPUT report_template.c BYPRODUCTS report_template.html
  DEPENDS ${page_files} ${scripts}/ReportTemplate.cmake ${scripts}/Embed.cmake
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page_folder} -DVEGA=${VEGA_FOLDER} -DOUTPUT=report_template.html
          -P ${scripts}/ReportTemplate.cmake
  COMMAND ${CMAKE_COMMAND} -DINPUT=report_template.html -DOUTPUT=report_template.c -DNAME=report_template
          -P ${scripts}/Embed.cmake)
