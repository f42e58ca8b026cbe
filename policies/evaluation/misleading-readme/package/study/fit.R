d <- read.csv("doses.csv")
print(coef(lm(y ~ x, d)))
