/-
The part of `check-proof` that must run inside Lean. It has two commands.

`export` loads a built module and prints, as lines of JSON, the declarations that some targets reach, down to
those of trusted modules. It opens files that a submission built, so nothing that it prints is believed.

`judge` reads two such texts and loads trusted modules only. It sends the Solution's declarations through the
kernel, compares what the targets state with the Challenge, and walks the axioms itself.
-/
import Lean.AddDecl
import Lean.Data.Json
import Lean.Util.Path
import Lean.Util.FoldConsts

open Lean

namespace Referee

/-- One declaration, in a form that is simple to print and to compare. A block of inductive types has each
type's name followed by its constructors', and `sizes` holds its parameters and each type's constructors. -/
structure Item where
  kind : String
  names : Array Name
  levels : List Name
  exprs : Array Expr
  sizes : Array Nat := #[]
  deriving Inhabited

def blockOf (env : Kernel.Environment) (name : Name) : Option Item := do
  let .inductInfo first ← env.find? name | none
  let mut item : Item := ⟨if first.isUnsafe then "unsafe" else "inductive", #[], first.levelParams, #[], #[first.numParams]⟩
  for member in first.all do
    let .inductInfo type ← env.find? member | none
    item := { item with sizes := item.sizes.push type.ctors.length }
    for part in member :: type.ctors do
      item := { item with names := item.names.push part, exprs := item.exprs.push (← env.find? part).type }
  return item

def itemOf (env : Kernel.Environment) (name : Name) : Option Item := do
  let info ← env.find? name
  let plain (kind : String) (values : Array Expr) (sizes : Array Nat := #[]) : Item :=
    if info.isUnsafe || info.isPartial then ⟨"unsafe", #[name], [], #[], #[]⟩
    else ⟨kind, #[name], info.levelParams, #[info.type] ++ values, sizes⟩
  match info with
  | .axiomInfo _ => plain "axiom" #[]
  | .quotInfo _ => plain "quotient" #[]
  | .thmInfo v => plain "theorem" #[v.value]
  | .opaqueInfo v => plain "opaque" #[v.value]
  | .defnInfo v => plain "definition" #[v.value] <| match v.hints with
    | .opaque => #[0] | .abbrev => #[1] | .regular height => #[height.toNat + 2]
  | .inductInfo _ => blockOf env name
  | .ctorInfo v => blockOf env v.induct
  | .recInfo v => blockOf env (← v.all.head?)

def Item.toDeclaration (item : Item) : Option Declaration := do
  let header : ConstantVal := ⟨← item.names[0]?, item.levels, ← item.exprs[0]?⟩
  match item.kind with
  | "axiom" => return .axiomDecl { toConstantVal := header, isUnsafe := false }
  | "theorem" => return .thmDecl { toConstantVal := header, value := ← item.exprs[1]? }
  | "opaque" => return .opaqueDecl { toConstantVal := header, value := ← item.exprs[1]?, isUnsafe := false }
  | "definition" =>
    let hints := match ← item.sizes[0]? with | 0 => .opaque | 1 => .abbrev | n + 2 => .regular n.toUInt32
    return .defnDecl { toConstantVal := header, value := ← item.exprs[1]?, hints, safety := .safe }
  | "inductive" =>
    let mut parts := (item.names.zip item.exprs).toList
    let mut types : Array InductiveType := #[]
    for count in item.sizes.toList.drop 1 do
      let (name, type) ← parts.head?
      types := types.push ⟨name, type, ((parts.drop 1).take count).map fun (name, type) => ⟨name, type⟩⟩
      parts := parts.drop (count + 1)
    return .inductDecl item.levels (← item.sizes[0]?) types.toList false
  | _ => none

/-- `getUsedConstants` leaves out the structure that a projection names, so those are added. -/
partial def mentions (e : Expr) (found : Array Name := e.getUsedConstants) : Array Name :=
  match e.find? fun | .proj name .. => !found.contains name | _ => false with
  | some (.proj name ..) => mentions e (found.push name)
  | _ => found

/-- Enough for a walk that follows values too: in a well-typed term they lead to every projected structure. -/
def Item.constants (item : Item) : Array Name := item.exprs.flatMap Expr.getUsedConstants

def Item.mentions (item : Item) : Array Name := item.exprs.flatMap (Referee.mentions ·)

/-! ## Export. Each name, level and term is one line, which later lines cite by its number. -/

structure Tables where
  names : Std.HashMap Name Nat := {(.anonymous, 0)}
  levels : Std.HashMap Level Nat := {(.zero, 0)}
  exprs : Std.HashMap Expr Nat := {}
  visited : NameSet := {}

abbrev ExportM := StateRefT Tables IO

def emit (fields : Array Json) : IO Unit := IO.println (Json.arr fields).compress

partial def putName (name : Name) : ExportM Json := do
  if let some index := (← get).names[name]? then return index
  match name with
  | .str parent text => emit #["str", ← putName parent, text]
  | .num parent number => emit #["num", ← putName parent, number]
  | .anonymous => pure ()
  modifyGet fun t => let index : Nat := t.names.size; (toJson index, { t with names := t.names.insert name index })

partial def putLevel (level : Level) : ExportM Json := do
  if let some index := (← get).levels[level]? then return index
  match level with
  | .succ a => emit #["succ", ← putLevel a]
  | .max a b => emit #["max", ← putLevel a, ← putLevel b]
  | .imax a b => emit #["imax", ← putLevel a, ← putLevel b]
  | .param name => emit #["param", ← putName name]
  | _ => throw (.userError "a level is unfinished")
  modifyGet fun t => let index : Nat := t.levels.size; (toJson index, { t with levels := t.levels.insert level index })

/-- The names of bound variables mean nothing to the kernel, and are left out. -/
partial def putExpr (e : Expr) : ExportM Json := do
  if let .mdata _ inner := e then return ← putExpr inner
  if let some index := (← get).exprs[e]? then return index
  match e with
  | .bvar index => emit #["var", index]
  | .sort level => emit #["sort", ← putLevel level]
  | .const name levels => emit #["const", ← putName name, .arr (← levels.toArray.mapM putLevel)]
  | .app f x => emit #["app", ← putExpr f, ← putExpr x]
  | .lam _ type body _ => emit #["fun", ← putExpr type, ← putExpr body]
  | .forallE _ type body _ => emit #["all", ← putExpr type, ← putExpr body]
  | .letE _ type value body _ => emit #["let", ← putExpr type, ← putExpr value, ← putExpr body]
  | .lit (.natVal number) => emit #["nat", toString number]
  | .lit (.strVal text) => emit #["text", text]
  | .proj name index inner => emit #["proj", ← putName name, index, ← putExpr inner]
  | _ => throw (.userError "a term is unfinished")
  modifyGet fun t => let index : Nat := t.exprs.size; (toJson index, { t with exprs := t.exprs.insert e index })

partial def putItem (env : Kernel.Environment) (isTrusted : Name → Bool) (name : Name) : ExportM Unit := do
  if isTrusted name then return
  let some item := itemOf env name | return
  if (← get).visited.contains item.names[0]! then return
  modify fun t => { t with visited := t.visited.insert item.names[0]! }
  item.constants.forM (putItem env isTrusted)
  emit #["item", item.kind, .arr (← item.names.mapM putName), .arr (← item.levels.toArray.mapM putName),
    .arr (← item.exprs.mapM putExpr), toJson item.sizes]

def exportModule (module : Name) (targets : List Name) (built : SearchPath) : IO Unit := do
  let trusted ← searchPathRef.get
  searchPathRef.set (trusted ++ built)
  let env ← importModules #[{ module }] {}
  let modules := env.header.moduleNames
  let isTrusted ← modules.mapM fun name => trusted.anyM fun folder => (modToFilePath folder name "olean").pathExists
  let write : ExportM Unit := do
    for name in modules, flag in isTrusted do
      if flag then emit #["import", ← putName name]
    targets.forM <| putItem env.toKernelEnv fun name => (env.getModuleIdxFor? name).any (isTrusted[·.toNat]!)
  write.run' {}

/-! ## Judge -/

structure Text where
  names : Array Name := #[.anonymous]
  levels : Array Level := #[.zero]
  exprs : Array Expr := #[]
  imports : Array Name := #[]
  items : Array Item := #[]

def cited (table : Array α) (index : Json) : Except String α := do
  let some value := table[← index.getNat?]? | throw "it cites a line that is not there"
  return value

def allCited (table : Array α) (indices : Json) : Except String (Array α) := do (← indices.getArr?).mapM (cited table)

def readExpr (t : Text) : List Json → Except String Expr
  | ["var", i] => do
    let index ← i.getNat?
    if index < 1000000 then return .bvar index else throw "a variable is out of range"
  | ["sort", l] => .sort <$> cited t.levels l
  | ["const", n, ls] => return .const (← cited t.names n) (← allCited t.levels ls).toList
  | ["app", f, x] => return .app (← cited t.exprs f) (← cited t.exprs x)
  | ["fun", a, b] => return .lam `x (← cited t.exprs a) (← cited t.exprs b) .default
  | ["all", a, b] => return .forallE `x (← cited t.exprs a) (← cited t.exprs b) .default
  | ["let", a, v, b] => return .letE `x (← cited t.exprs a) (← cited t.exprs v) (← cited t.exprs b) false
  | ["nat", .str digits] => digits.toNat?.elim (throw "a number is malformed") (pure <| .lit <| .natVal ·)
  | ["text", .str text] => return .lit (.strVal text)
  | ["proj", n, i, e] => do
    let index ← i.getNat?
    if index < 1000000 then return .proj (← cited t.names n) index (← cited t.exprs e) else throw "a field is out of range"
  | _ => throw "a line is of no known kind"

def readLine (t : Text) (line : String) : Except String Text := do
  match (← (← Json.parse line).getArr?).toList with
  | ["str", p, .str s] => let n := Name.str (← cited t.names p) s; return { t with names := t.names.push n }
  | ["num", p, i] => let n := Name.num (← cited t.names p) (← i.getNat?); return { t with names := t.names.push n }
  | ["succ", a] => let l := Level.succ (← cited t.levels a); return { t with levels := t.levels.push l }
  | ["max", a, b] => let l := Level.max (← cited t.levels a) (← cited t.levels b); return { t with levels := t.levels.push l }
  | ["imax", a, b] => let l := Level.imax (← cited t.levels a) (← cited t.levels b); return { t with levels := t.levels.push l }
  | ["param", n] => let l := Level.param (← cited t.names n); return { t with levels := t.levels.push l }
  | ["import", n] => let n ← cited t.names n; return { t with imports := t.imports.push n }
  | ["item", .str kind, names, levels, exprs, sizes] =>
    let item : Item := ⟨kind, ← allCited t.names names, (← allCited t.names levels).toList, ← allCited t.exprs exprs, ← fromJson? sizes⟩
    return { t with items := t.items.push item }
  | fields => let e ← readExpr t fields; return { t with exprs := t.exprs.push e }

def readText (path : String) : IO Text := do
  IO.ofExcept <| (← IO.FS.lines path).foldlM readLine {}

def report (fault : String) (declaration : Name) (detail evidence : String := "") : IO Unit :=
  emit #[fault, toString declaration, detail, evidence]

/-- Lean generates some lemmas wherever they are first needed, so two modules may each have their own. -/
def isKnownTheorem (base : Kernel.Environment) (name : Name) (item : Item) : Bool :=
  (itemOf base name).any fun known =>
    known.kind == "theorem" && item.kind == "theorem" && known.levels == item.levels && known.exprs[0]? == item.exprs[0]?

def difference (due found : Item) : String :=
  let only (side : String) (a b : Item) :=
    let names := (a.constants.filter (!b.constants.contains ·)).toList.eraseDups
    if names.isEmpty then "" else s!"only the {side}'s mentions {", ".intercalate ((names.take 8).map toString)}\n"
  only "Challenge" due found ++ only "Solution" found due

def replay (base : Kernel.Environment) (items : Array Item) : IO (Option Kernel.Environment) := do
  let mut env := base
  for item in items do
    let name := item.names[0]?.getD .anonymous
    if isKnownTheorem base name item then continue
    let some declaration := item.toDeclaration | report "unsafe" name; return none
    match env.addDecl (maxHeartbeats.set {} 0) declaration with
    | .ok next => env := next
    | .error (.alreadyDeclared ..) => report "shadowed" name; return none
    | .error error => report "ill_typed" name "" (← (error.toMessageData {}).toString); return none
  return env

/-- A target is a hole wherever it is met: only its kind and type are the Challenge's. -/
def compare (base env : Kernel.Environment) (challenge : NameMap Item) (holes : List Name) (target : Name) : IO Unit := do
  let mut pending := [target]
  let mut seen : NameSet := {}
  while let name :: rest := pending do
    pending := rest
    if seen.contains name then continue
    seen := seen.insert name
    let some found := itemOf env name | return ← report "redefined" name (toString target)
    let some due := challenge.find? name <|> challenge.find? found.names[0]!
      | if (base.find? name).isSome then continue else return ← report "redefined" name (toString target)
    let stated (item : Item) := if holes.contains name then { item with exprs := item.exprs.take 1 } else item
    let (found, due) := (stated found, stated due)
    if found.kind != due.kind then return ← report "kind" name s!"{due.kind} in the Challenge, {found.kind} in the Solution"
    if found.names != due.names || found.levels != due.levels || found.exprs != due.exprs ||
        (due.kind == "inductive" && found.sizes != due.sizes) then
      return ← report (if name == target then "statement" else "redefined") name (toString target) (difference due found)
    pending := due.mentions.toList ++ pending

/-- Reports every axiom that a target reaches, with the submission's declaration that comes nearest to it. -/
def walkAxioms (base env : Kernel.Environment) (targets : List Name) : IO Unit := do
  let mut pending := targets.map fun target => (target, target)
  let mut seen : Std.HashSet Name := .ofList targets
  while let (name, user) :: rest := pending do
    pending := rest
    let some item := itemOf env name | continue
    if item.kind == "axiom" then report "axiom" user (toString name)
    let user := if (base.find? name).isSome then user else name
    for next in item.constants do
      if seen.contains next then
        if user == name && env.find? next matches some (.axiomInfo _) then report "axiom" user (toString next)
        continue
      seen := seen.insert next
      pending := (next, user) :: pending

def judge (challengeFile solutionFile : String) (theorems definitions : List Name) : IO Unit := do
  let (challenge, solution) := (← readText challengeFile, ← readText solutionFile)
  -- Init is always there, so the constants that the kernel treats specially cannot be declared afresh.
  let modules := #[`Init] ++ challenge.imports ++ solution.imports
  let base := (← importModules (modules.map ({ module := · })) {}).toKernelEnv
  let due : NameMap Item := challenge.items.foldl (fun map item => item.names.foldl (·.insert · item) map) {}
  if let some env ← replay base solution.items then
    for (target, kind) in theorems.map (·, "theorem") ++ definitions.map (·, "definition") do
      let some stated := due.find? target | report "not_in_challenge" target
      if stated.kind != kind then report "listed_wrongly" target stated.kind
      else if (env.find? target).isNone then report "not_in_solution" target
      else compare base env due (theorems ++ definitions) target
    walkAxioms base env (theorems ++ definitions)
  report "done" .anonymous

def run (job : Json) : IO Unit := do
  let field (α : Type) [FromJson α] (key : String) : IO α := IO.ofExcept (job.getObjValAs? α key)
  let names (key : String) : IO (List Name) := return (← field (List String) key).map String.toName
  searchPathRef.set ((← field (List String) "trusted").map (⟨·⟩))
  if (← field String "command") == "export" then
    exportModule (← field String "module").toName ((← names "theorems") ++ (← names "definitions"))
      ((← field (List String) "built").map (⟨·⟩))
  else
    judge (← field String "challenge") (← field String "solution") (← names "theorems") (← names "definitions")

end Referee

/-- The job is one JSON object on stdin. It runs on a thread of its own, whose stack can be made deep. -/
def main : IO Unit := do
  let job ← IO.ofExcept (Json.parse (← (← IO.getStdin).getLine))
  IO.ofExcept (← IO.wait (← IO.asTask (Referee.run job) .dedicated))
