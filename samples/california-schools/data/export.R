# Writes schools.csv from the AER package. The analysis does not need this script.
data("CASchools", package = "AER")
schools <- with(CASchools, data.frame(
  school, county, students, teachers, english, read, math,
  STR = students / teachers, score = (read + math) / 2
))
write.csv(schools, "schools.csv", row.names = FALSE)
