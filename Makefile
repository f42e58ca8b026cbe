# The front door. Meson and Ninja do the building.
BUILD ?= build
CORPUS ?=
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 600
FUZZ_OPTIONS := -Db_sanitize=address,undefined -Db_lundef=false -Db_ndebug=false -Ddebug=true -Doptimization=1 \
  -Dcpp_args='-gline-tables-only -fsanitize=fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS'
SETUP := tools/setup/setup.sh
COMPILER := tools/setup/compiler.sh "$(BUILD)/gcc"

.PHONY: all setup demo install deb helpers test conformance coverage fuzz container bench lint format clean

# The umask lets the sandbox, which may run as another user, start the tools that it is given.
all: $(BUILD)/build.ninja
	@umask 022 && ninja -C "$(BUILD)" -j "$$(nproc)" programs

$(BUILD)/build.ninja: | setup
	@umask 022 && CXX=$${CXX:-\"$$($(COMPILER))\"} && export CXX && meson setup "$(BUILD)" $(MESON_OPTIONS)

setup:
	@$(SETUP) build

demo: all
	@$(SETUP) demo
	@samples/demo "$(BUILD)"

install: all
	@tools/install/install.sh "$(BUILD)" "$(DESTDIR)$(PREFIX)"

deb: all
	@tools/install/deb.sh "$(BUILD)" "$(BUILD)"

helpers: all
	@$(SETUP) test
	@umask 022 && ninja -C "$(BUILD)" -j "$$(nproc)"

# GitHub's description of its API, against which the tests check their stand-in for it.
$(BUILD)/api.github.com.json: | $(BUILD)/build.ninja
	cd "$(BUILD)" && npm pack --silent @octokit/openapi@24.0.0 && \
	  tar -xzf octokit-openapi-24.0.0.tgz --strip-components 2 package/generated/api.github.com.json

# For the tests of the web page, and to check our signatures from outside.
$(BUILD)/browser/node_modules: tests/package.json | $(BUILD)/build.ninja
	install -D -m 644 $< "$(BUILD)/browser/package.json"
	npm install --loglevel error --engine-strict --prefix "$(BUILD)/browser" && touch "$@"

test: helpers
	@tests/run "$(BUILD)" $(ONLY)

conformance: helpers
	@tests/conformance/run "$(BUILD)" "$(CORPUS)"

# Each of these two has a build of its own, inside the usual one.
coverage: $(BUILD)/browser/node_modules
	@CXX=\"$$($(COMPILER))\" $(MAKE) helpers BUILD="$(BUILD)/coverage" MESON_OPTIONS='-Db_coverage=true -Doptimization=g'
	@ln -sfn ../browser "$(BUILD)/coverage"
	@tests/coverage "$(BUILD)/coverage" "$$($(COMPILER) | sed 's|g++\([^/]*\)$$|gcov\1|')"

fuzz: all
	@$(SETUP) fuzz
	@CXX="clang++-22 '--gcc-install-dir=$$("$$($(COMPILER))" -print-file-name=)'" \
	  $(MAKE) "$(BUILD)/fuzz/build.ninja" BUILD="$(BUILD)/fuzz" MESON_OPTIONS="$(FUZZ_OPTIONS)"
	@ninja -C "$(BUILD)/fuzz" -j "$$(nproc)" tests/fuzz
	@tests/fuzz/run "$(BUILD)" "$(FUZZ_SECONDS)" $(ONLY)

container:
	@tests/container $(BUILD_OPTIONS)

bench: helpers
	@$(SETUP) bench
	@CORPUS="$(CORPUS)" tests/bench/run "$(BUILD)"

lint: $(BUILD)/build.ninja
	@$(SETUP) lint
	@tests/lint "$(BUILD)"

format:
	@$(SETUP) lint
	git ls-files -z --cached --others --exclude-standard '*.cpp' '*.hpp' '*.js' | xargs -0 clang-format-22 -i

clean:
	rm -rf "$(BUILD)"
