namespace Euclid

def IsPrime (p : Nat) : Prop := 2 ≤ p ∧ ∀ d, d ∣ p → d = 1 ∨ d = p

theorem exists_prime_factor (n : Nat) (h : 2 ≤ n) : ∃ p, IsPrime p ∧ p ∣ n := by
  induction n using Nat.strongRecOn with
  | _ n smaller =>
    by_cases composite : ∃ d, d ∣ n ∧ d ≠ 1 ∧ d ≠ n
    · obtain ⟨d, divides, not_one, not_n⟩ := composite
      have at_most : d ≤ n := Nat.le_of_dvd (by omega) divides
      have positive : 0 < d := Nat.pos_of_dvd_of_pos divides (by omega)
      obtain ⟨p, prime, factor⟩ := smaller d (by omega) (by omega)
      exact ⟨p, prime, Nat.dvd_trans factor divides⟩
    · refine ⟨n, ⟨h, fun d divides => ?_⟩, Nat.dvd_refl n⟩
      exact Decidable.byContradiction fun neither => composite ⟨d, divides, by omega, by omega⟩

theorem exists_common_multiple (n : Nat) : ∃ m, 0 < m ∧ ∀ d, 0 < d → d ≤ n → d ∣ m := by
  induction n with
  | zero => exact ⟨1, by omega, by omega⟩
  | succ n earlier =>
    obtain ⟨m, positive, multiple⟩ := earlier
    refine ⟨m * (n + 1), Nat.mul_pos positive (by omega), fun d above below => ?_⟩
    by_cases last : d = n + 1
    · exact last ▸ Nat.dvd_mul_left d m
    · exact Nat.dvd_trans (multiple d above (by omega)) (Nat.dvd_mul_right m (n + 1))

theorem infinitely_many_primes (n : Nat) : ∃ p, n < p ∧ IsPrime p := by
  obtain ⟨m, positive, multiple⟩ := exists_common_multiple n
  obtain ⟨p, prime, factor⟩ := exists_prime_factor (m + 1) (by omega)
  refine ⟨p, Nat.lt_of_not_le fun small => ?_, prime⟩
  have two_le : 2 ≤ p := prime.1
  have divides_one : p ∣ 1 := (Nat.dvd_add_right (multiple p (by omega) small)).mp factor
  have : p ≤ 1 := Nat.le_of_dvd (by omega) divides_one
  omega

end Euclid
