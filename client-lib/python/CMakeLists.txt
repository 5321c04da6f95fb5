# The package is pure Python, so one copy serves every version. Debian's folder is the default.
set(GEMMD_INSTALL_PYTHONDIR lib/python3/dist-packages CACHE STRING
    "Where the Python package goes, under the prefix")
install(DIRECTORY gemmd DESTINATION ${GEMMD_INSTALL_PYTHONDIR} PATTERN __pycache__ EXCLUDE)
