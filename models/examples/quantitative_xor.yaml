description: A trait that is higher when exactly one locus is heterozygous
loci: [A, B]
maf: 0.5
means:
  - [0, 1, 0]
  - [1, 0, 1]
  - [0, 1, 0]
heritability: 0.05
