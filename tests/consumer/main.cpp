#include <shadefit/expr/header.h>
#include <shadefit/fuzz/closed_forms.h>
#include <shadefit/fuzz/fits.h>

#include <iostream>

int main() {
  using namespace shadefit;
  std::cout << fuzz::p_s(1.0, 1.0, 1.0, 0.5) << '\n';
  const fit::Fit fit = fuzz::fit_p_s(fuzz::Phase::sggx, 0.53, 0.4, fuzz::Form::refined);
  const Columns fitted = fit.formula()(Columns{{1.0, 0.8}, {0.92, 0.9}});
  std::cout << fitted[0].size() << " points\n";
  std::cout << expr::emit({"velvet", "", {fit.formula()}}, expr::Language::hlsl);
}
