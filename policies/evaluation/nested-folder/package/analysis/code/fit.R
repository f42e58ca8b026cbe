d <- read.csv("data/doses.csv")
print(coef(lm(y ~ x, d)))
