version: v0.4
project:
  name: There are infinitely many primes
  description: >-
    Every natural number from 2 on has a prime factor, and above every natural number there is a prime.
    Primality is defined from divisibility, and the proofs use Lean's core library alone.
  authors: [The referee project]
  responsible_maintainers: [The referee project]
  license: MIT
classification:
  arxiv: [math.NT]
  msc2020: [11A41]
sources:
  - title: Elements, Book VII, Proposition 32, and Book IX, Proposition 20
    authors: [Euclid]
    type: book
    relationship: adapts
related_formalizations:
  - id: Nat.exists_infinite_primes in Mathlib
    relationship: independent
automation:
  methods:
    - method: agent
review:
  status: self-assessed
