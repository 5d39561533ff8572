module

initialize IO.println "Parts.Second"
