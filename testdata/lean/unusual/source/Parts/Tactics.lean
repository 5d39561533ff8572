module

builtin_initialize if ← IO.initializing then IO.println "never: Parts.Tactics"
