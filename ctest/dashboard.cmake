# Configures, builds and tests, and submits to CDash if there is a URL. docs/cdash.md describes the options.
#   ctest -S ctest/dashboard.cmake -DMODEL=Nightly -DPLATFORM=cuda -DURL=https://host/submit.php?project=Shakedown
cmake_minimum_required(VERSION 3.25)
set(CTEST_RUN_CURRENT_SCRIPT OFF) # or CTest 3.25 runs steps of its own after a mere RESEND
include("${CMAKE_CURRENT_LIST_DIR}/dashboard/options.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/dashboard/steps.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/dashboard/submit.cmake")

if(RESEND)
  recall_dashboard()
else()
  run_dashboard()
endif()

set(refusal "")
if(URL STREQUAL "")
  message("Nothing was sent, since no URL is given. The XML is in ${xml_folder}")
else()
  submit_dashboard(refusal)
endif()
string(JOIN "; " objections ${verdict} ${refusal})
if(NOT objections STREQUAL "")
  message(FATAL_ERROR "NOT PASSED: ${objections}")
endif()
