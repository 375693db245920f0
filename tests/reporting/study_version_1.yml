version: 1
file: smoking.csv
outcome: mscd
model:
  - "A: eversmk + ns(lastage, 3)"
  - "B: eversmk"
  - "C: lastage"
cutoff: [0.1]
subgroup: [lastage]
profile:
  - {eversmk: 1, lastage: 65}
validation: other.csv
repeats: 1
n_boot: 20
