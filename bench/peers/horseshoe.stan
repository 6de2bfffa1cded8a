// Beta regression with the regularised horseshoe of Teickner and Knorr (2022), in the non-centred form.
data {
  int<lower=1> n;
  int<lower=1> p;
  matrix[n, p] x; // Centred.
  vector[n] y;
  real<lower=0> global_scale;
}
parameters {
  vector[p] z;
  vector<lower=0>[p] lambda;
  real alpha;
  real<lower=0> tau;
  real<lower=0> slab;
  real<lower=0> phi;
}
transformed parameters {
  vector[p] b = z ./ sqrt(inv_square(tau * lambda) + inv(4 * slab));
}
model {
  vector[n] mu = inv_logit(alpha + x * b);
  y ~ beta(mu * phi, (1 - mu) * phi);
  z ~ std_normal();
  lambda ~ cauchy(0, 1);
  alpha ~ normal(0, 2.5);
  tau ~ cauchy(0, global_scale);
  slab ~ inv_gamma(2, 2);
  phi ~ gamma(0.01, 0.01);
}
