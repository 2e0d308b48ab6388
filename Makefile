# A thin front for the CMake presets. Whatever it installs goes to .deps/, but for the tests' browser.

CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
ENV := $(CURDIR)/.deps/env
JOBS ?= $(shell nproc)
PYTEST_FLAGS ?=
CASES ?=
FUZZ_SECONDS ?= 180

export PATH := $(ENV)/bin:$(CURDIR)/.deps/web/node_modules/.bin:$(PATH)
export JAVA_HOME := $(ENV)/lib/jvm
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)
export CONDA_ALWAYS_YES := true
export MAMBA_ALWAYS_YES := true
export PIP_ROOT_USER_ACTION := ignore

CPP_FILES = $(shell find include src tests -name '*.cc' -o -name '*.h')

.PHONY: all demo package wheel package-check debug test browser bench fuzz lint format clean
.NOTPARALLEL:

all: .deps/env.done .deps/sources.done .deps/web.done
	cmake --preset release --log-level=WARNING
	cmake --build --preset release

demo: .deps/env.done .deps/sources.done .deps/web.done
	cmake --preset release --log-level=WARNING
	cmake --build --preset release --target sandur
	examples/demo.sh build/bin/sandur .deps/nycflights13 build/demo

package wheel: .deps/env.done .deps/sources.done .deps/web.done .deps/python3.11.done
	cmake --preset release --log-level=WARNING
	cmake --build --preset release --target packaged
	python tools/package/assemble.py wheel $(if $(filter package,$@),tarball)

package-check: package .deps/dev.done
	pytest tests/packages/check.py $(PYTEST_FLAGS)

debug: .deps/dev.done .deps/sources.done .deps/web.done
	cmake --preset debug --log-level=WARNING
	cmake --build --preset debug

# The unit tests run under ASan and UBSan; the rest drive the release build.
test: all .deps/dev.done .deps/jars.done .deps/node.done .deps/powerbi.done browser
	cmake --preset debug --log-level=WARNING
	cmake --build --preset debug --target sandur_unit_tests sandur_disk_faults
	build/debug/bin/sandur_unit_tests --gtest_brief=1
	pytest --numprocesses=$(JOBS) --maxprocesses=4 --dist=loadfile $(PYTEST_FLAGS)

# The report's tests drive the machine's Chromium or Chrome, or the one that SANDUR_BROWSER names.
browser:
	@tools/ensure_browser.sh

bench: all .deps/dev.done .deps/jars.done .deps/bench.done
	python -m bench $(CASES)

fuzz: all .deps/dev.done
	cmake --preset debug -B build/fuzz -DSANDUR_FUZZ=ON --log-level=WARNING
	cmake --build build/fuzz --target fuzzers
	python tests/fuzz/make_seeds.py build/bin/sandur build/fuzz/inputs
	for name in manifest metadata vector delta_log sql; do \
	  build/fuzz/bin/$${name}_fuzzer build/fuzz/inputs/$$name -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
	    -rss_limit_mb=2048 -max_len=32768 -artifact_prefix=build/fuzz/$$name- || exit; \
	done

lint: .deps/dev.done .deps/sources.done .deps/web.done
	python tools/check_layers.py
	ruff format --check .
	ruff check .
	mypy
	tsc --project web
	cd web && biome ci --error-on-warnings
	@clang-format --dry-run --Werror $(CPP_FILES)
	cmake --preset lint --log-level=WARNING
	ninja -C build/lint --quiet $$(ninja -C build/lint -t targets all | sed -n 's/\.pch: .*/.pch/p')
	printf '%s\n' $(filter %.cc,$(CPP_FILES)) | xargs -P $(JOBS) -n 1 clang-tidy -p build/lint --quiet

format: .deps/dev.done .deps/web.done
	@clang-format -i $(CPP_FILES)
	ruff format .
	cd web && biome check --write

clean:
	rm -rf build dist

.deps/env.done: environment.yml
	$(if $(CONDA),,$(error Install micromamba, mamba or conda first))
	rm -rf $(ENV)
	$(CONDA) env create --quiet --prefix $(ENV) --file environment.yml
# A wheel such as PyArrow's would load the system's C++ library, which may be too old for what is loaded after it.
	echo 'import ctypes; ctypes.CDLL("$(ENV)/lib/libstdc++.so.6")' > $(ENV)/lib/python3.12/site-packages/libstdcxx.pth
	touch $@

.deps/python3.11.done: | .deps/env.done
	rm -rf .deps/python3.11
	$(CONDA) create --quiet --prefix $(CURDIR)/.deps/python3.11 --override-channels --channel conda-forge --no-deps python=3.11
	touch $@

.deps/sources.done: requirements-sources.txt tools/unpack_sources.py | .deps/env.done
	rm -rf .deps/downloads
	pip download --quiet --no-deps --require-hashes --no-binary duckdb -r requirements-sources.txt -d .deps/downloads
	python tools/unpack_sources.py .deps/downloads .deps
	touch $@

.deps/dev.done: environment-dev.yml requirements-dev.txt .deps/env.done
	$(CONDA) env update --quiet --prefix $(ENV) --file environment-dev.yml
	pip install --quiet -r requirements-dev.txt
	touch $@

.deps/bench.done: bench/requirements.txt .deps/dev.done
	pip install --quiet -r $<
	touch $@

# conda's Java has certificates of its own, and so does not know those that a company adds to the system's.
SYSTEM_TRUST := $(firstword $(wildcard /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts))
.deps/jars.done: tests/judges/pom.xml | .deps/dev.done
	rm -rf .deps/jars
	MAVEN_OPTS="$(SYSTEM_TRUST:%=-Djavax.net.ssl.trustStore=%) $$MAVEN_OPTS" mvn --quiet --batch-mode \
	  --file $< dependency:copy -Dmaven.repo.local=$(CURDIR)/.deps/maven -DoutputDirectory=$(CURDIR)/.deps/jars
	touch $@

.deps/powerbi.done: tests/judges/powerbi/package.json | .deps/dev.done
	mkdir -p .deps/powerbi
	cp $< .deps/powerbi/
	npm install --prefix .deps/powerbi --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error
	touch $@

.deps/node.done: tests/judges/azurite/package.json | .deps/dev.done
	mkdir -p .deps/node
	cp $< .deps/node/
	npm install --prefix .deps/node --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error
	touch $@

.deps/web.done: web/package.json | .deps/env.done
	mkdir -p .deps/web
	cp $< .deps/web/
	npm install --prefix .deps/web --include=dev --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error
	touch $@
