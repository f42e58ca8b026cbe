
/-! Appended to the judge. It mutates a real export at random, and judges each result in this process. -/
namespace Referee

def pickRandom (items : Array α) [Inhabited α] : IO α := return items[← IO.rand 0 (items.size - 1)]!

partial def mutate (value : Json) (donor : Json) : IO Json := do
  match value, ← IO.rand 0 9 with
  | .arr items, 0 => return .arr items.pop
  | .arr items, 1 => return .arr (items.push (← pickRandom (items.push 0)))
  | .arr items, _ =>
    let index ← IO.rand 0 (items.size - 1)
    return .arr (← items.modifyM index (mutate · ((donor.getArrVal? index).toOption.getD donor)))
  | .num _, 0 => pickRandom #[999999, 4294967296, 18446744073709551616, .num (-1), .null]
  | .num n, 1 | .num n, 2 | .num n, 3 => return toJson (← IO.rand 0 (n.mantissa.toNat + 1))
  | _, _ => return donor

def fuzz (challengeFile solutionFile : String) (target : Name) (seconds : Nat) : IO Unit := do
  searchPathRef.set (← getBuiltinSearchPath (← findSysroot))
  let challenge ← readText challengeFile
  let expectedItems : NameMap Item := challenge.items.foldl (fun map item => item.names.foldl (·.insert · item) map) {}
  let base := (← importModules ((#[`Init] ++ challenge.imports).map ({ module := · })) {}).toKernelEnv
  let lines ← (← IO.FS.lines solutionFile).mapM (IO.ofExcept <| Json.parse ·)
  let deadline := (← IO.monoMsNow) + 1000 * seconds
  let mut (runs, parsed) := (0, 0)
  while (← IO.monoMsNow) < deadline do
    let mut mutated := lines
    for _ in [:← IO.rand 1 3] do
      mutated ← mutated.modifyM (← IO.rand 0 (lines.size - 1)) fun line => do mutate line (← pickRandom lines)
    runs := runs + 1
    let .ok solution := mutated.foldlM (readLine · ·.compress) {} | continue
    parsed := parsed + 1
    let (output, _) ← IO.FS.withIsolatedStreams do
      let some env ← replay base solution.items | return
      compare base env expectedItems [target] target
      walkAxioms base env [target]
    -- The target is false, so no mutation may make a proof of it.
    if (output.splitOn "\n").all fun line => line.isEmpty || (line.startsWith "[\"axiom\"" && (line.splitOn "sorryAx").length == 1 &&
        ["propext", "Quot.sound", "Classical.choice"].any fun standard => (line.splitOn s!"\"{standard}\"").length > 1) then
      throw (.userError s!"a mutated export passed:\n{"\n".intercalate (mutated.toList.map Json.compress)}")
  IO.println s!"Done {runs} runs, of which {parsed} reached the kernel"

end Referee

def main (arguments : List String) : IO Unit := do
  let [challenge, solution, target, seconds] := arguments | throw (.userError s!"expected CHALLENGE SOLUTION TARGET SECONDS, got {arguments}")
  Referee.fuzz challenge solution target.toName seconds.toNat!
