namespace Euclid

/-- A natural number is prime if it is at least 2 and its only divisors are 1 and itself. -/
def IsPrime (p : Nat) : Prop := 2 ≤ p ∧ ∀ d, d ∣ p → d = 1 ∨ d = p

/-- Every natural number from 2 on has a prime factor. -/
theorem exists_prime_factor (n : Nat) (h : 2 ≤ n) : ∃ p, IsPrime p ∧ p ∣ n := sorry

/-- Above every natural number there is a prime. -/
theorem infinitely_many_primes (n : Nat) : ∃ p, n < p ∧ IsPrime p := sorry

end Euclid
