#include <cstdio>

#include "edgemill/version.h"

int main() { std::puts(edgemill::version()); }
