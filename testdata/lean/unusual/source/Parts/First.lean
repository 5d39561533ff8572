module

import Helper

builtin_initialize IO.println "Parts.First"
