# Writes the tables and the figure of paper/paper.pdf to output/.
blocks <- read.csv("data/blocks.csv")
dir.create("output", showWarnings = FALSE)

# Table 1
labels <- c(
  temperature = "Temperature", canopy = "Tree canopy", paved = "Paved surface",
  density = "Housing density", river = "Distance to river"
)
variables <- setNames(blocks[names(labels)], labels)
descriptives <- data.frame(
  Mean = sapply(variables, mean), SD = sapply(variables, sd),
  Min = sapply(variables, min), Max = sapply(variables, max)
)
write.csv(descriptives, "output/table1.csv")

# Table 2
canopy_only <- lm(temperature ~ canopy, blocks)
with_paving <- lm(temperature ~ canopy + paved, blocks)
with_controls <- lm(temperature ~ canopy + paved + density + river, blocks)
capture.output(summary(canopy_only), summary(with_paving), summary(with_controls), file = "output/table2.txt")

# Figure 1
png("output/figure1.png", width = 1200, height = 620, res = 180)
par(mar = c(4, 4, 0.5, 0.5), las = 1, bty = "l")
plot(temperature ~ canopy, blocks,
  pch = 16, cex = 0.7, col = "#2f7d4f99", xlab = "Tree canopy (%)", ylab = "Temperature (Celsius)"
)
abline(canopy_only, lwd = 2)
invisible(dev.off())
