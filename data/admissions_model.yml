# A model as a paper would give it. These coefficients were made up for the example.
name: From a paper
outcome: admit
reference: {rank: 1}
coefficients:
  Intercept: -3.2
  gre: 0.002
  gpa: 0.8
  rank[2]: -0.6
  rank[3]: -1.2
  rank[4]: -1.6
