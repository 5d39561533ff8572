module

initialize IO.println "Helper"

-- A pattern is compiled with the flags of the module that calls it.
@[extern c inline "#1 + BONUS"] public opaque withBonus (n : UInt32) : UInt32

@[noinline] public def withHelpersBonus (n : UInt32) : UInt32 := withBonus n
