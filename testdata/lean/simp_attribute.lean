import Lean

/- An attribute for proofs. `main` needs none of its code, but can see that it was registered. -/
register_simp_attr tidy

def main : IO Unit := do IO.println ((← Lean.attributeMapRef.get).contains `tidy)
