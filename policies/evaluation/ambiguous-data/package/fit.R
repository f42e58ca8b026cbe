d <- read.csv("/Users/author/study/doses.csv")
print(coef(lm(y ~ x, d)))
