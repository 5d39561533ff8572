module

public import Parts.Second
import Parts.First
meta import Parts.Tactics

initialize IO.println "Parts"

meta initialize if ← IO.initializing then IO.println "never: Parts, meta"
