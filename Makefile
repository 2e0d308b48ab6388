# A thin front for the CMake presets. Whatever it installs, but for the tests' browser, goes to the user's cache
# folder and is linked into .deps/: see tools/cached.sh.

CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
JOBS ?= $(shell nproc)
PYTEST_FLAGS ?=
CASES ?=
FUZZ_SECONDS ?= 180

export PATH := $(CURDIR)/.deps/env/bin:$(CURDIR)/.deps/web/node_modules/.bin:$(PATH)
export JAVA_HOME := $(CURDIR)/.deps/env/lib/jvm
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)
export CONDA
export CONDA_ALWAYS_YES := true
export MAMBA_ALWAYS_YES := true
export PIP_ROOT_USER_ACTION := ignore

CPP_FILES = $(shell find include src tests -name '*.cc' -o -name '*.h')
PYTEST = pytest --numprocesses=$(JOBS) --maxprocesses=4 --dist=loadfile
BUILD_DEPS = .deps/env .deps/sources .deps/web
SPARK4_DEPS = .deps/tpcds .deps/spark-tests .deps/spark4-jars .deps/spark4 .deps/delta-spark .deps/lakebench .deps/parity
TEST_DEPS = .deps/dev .deps/jars $(SPARK4_DEPS) .deps/node .deps/powerbi browser
# $(call build,PRESET,TARGET). Two makes may run at once, but not two ninjas in one folder.
build = flock .deps/$(1).lock sh -ec 'cmake --preset $(1) --log-level=WARNING; cmake --build --preset $(1) --target $(2)'

.PHONY: all replay demo package wheel package-check debug test test-sanitized test-all browser judges bench fuzz lint format clean
.PHONY: $(BUILD_DEPS) $(TEST_DEPS) .deps/bench .deps/python3.11
.NOTPARALLEL:

all: $(BUILD_DEPS)
	$(call build,release,all)

demo: $(BUILD_DEPS)
	$(call build,release,sandur)
	examples/demo.sh build/bin/sandur .deps/nycflights13 build/demo

package wheel: $(BUILD_DEPS) .deps/python3.11
	$(call build,release,packaged)
	python tools/package/assemble.py wheel $(if $(filter package,$@),tarball)

package-check: package .deps/dev
	pytest tests/packages/check.py $(PYTEST_FLAGS)

debug: $(BUILD_DEPS) .deps/dev
	$(call build,debug,instrumented)

replay: all
	$(call build,release,sandur_replay)

# The unit tests, a share of the others and the fuzzers run under ASan and UBSan.
test: replay debug $(TEST_DEPS)
	RC_PARAMS=seed=1 build/debug/bin/sandur_unit_tests --gtest_brief=1
	$(PYTEST) $(PYTEST_FLAGS)
ifeq ($(PYTEST_FLAGS),)
	$(MAKE) test-sanitized fuzz FUZZ_SECONDS=3 PYTEST_FLAGS='-k "not [3.5"' # one client is enough for the server's code
endif

test-sanitized: all debug $(TEST_DEPS)
	SANDUR_BINARY=$(CURDIR)/build/debug/bin/sandur $(PYTEST) -m sanitized $(PYTEST_FLAGS)

test-all:
	$(MAKE) test PYTEST_FLAGS=--long
	$(MAKE) test-sanitized fuzz package-check

fuzz: all debug
	python tests/fuzz/make_seeds.py build/bin/sandur build/fuzz
	ls build/debug/bin | sed -n 's/_fuzzer$$//p' | xargs -P $(JOBS) -I NAME tests/fuzz/run.sh NAME $(FUZZ_SECONDS)

# The report's tests drive the machine's Chromium or Chrome, or the one that SANDUR_BROWSER names.
browser:
	@tools/ensure_browser.sh

judges: .deps/jars $(SPARK4_DEPS)

bench: all .deps/jars .deps/bench
	python -m bench $(CASES)

lint: $(BUILD_DEPS) .deps/dev
	python tools/check_layers.py
	ruff format --check .
	ruff check .
	mypy
	tsc --project web
	cd web && biome ci --error-on-warnings
	@clang-format --dry-run --Werror $(CPP_FILES)
	cmake --preset lint --log-level=WARNING
	ninja -C build/lint --quiet sandur_protocol_sources
	python tools/tidy.py build/lint --jobs $(JOBS)

format: .deps/dev .deps/web
	@clang-format -i $(CPP_FILES)
	ruff format .
	cd web && biome check --write

clean:
	rm -rf build dist

# The tests' packages are added to this environment, so their lists are part of its key. The .pth file is for a
# wheel such as PyArrow's, which would load the system's C++ library: that may be too old for what follows it.
.deps/env:
	$(if $(CONDA),,$(error Install micromamba, mamba or conda first))
	@tools/cached.sh env '"$$CONDA" env create --quiet --prefix "$$dest" --file environment.yml; \
	  echo "import ctypes; ctypes.CDLL(\"$$dest/lib/libstdc++.so.6\")" \
	    > "$$dest/lib/python3.12/site-packages/libstdcxx.pth"' \
	  environment.yml environment-dev.yml requirements-dev.txt

.deps/dev: .deps/env
	@flock .deps/env/dev.lock sh -ec 'test -e .deps/env/dev.done && exit; \
	  "$$CONDA" env update --quiet --prefix "$$(readlink .deps/env)" --file environment-dev.yml; \
	  pip install --quiet -r requirements-dev.txt; touch .deps/env/dev.done'

.deps/bench: .deps/dev
	pip install --quiet -r bench/requirements.txt

.deps/python3.11: .deps/env
	@tools/cached.sh python3.11 \
	  '"$$CONDA" create --quiet --prefix "$$dest" --override-channels --channel conda-forge --no-deps python=3.11'

.deps/sources: .deps/env
	@tools/cached.sh sources \
	  'pip download --quiet --no-deps --require-hashes --no-binary duckdb,datasketches -r requirements-sources.txt -d "$$dest/downloads"; \
	  python tools/unpack_sources.py "$$dest/downloads" "$$dest"' requirements-sources.txt tools/unpack_sources.py
	@for part in $$(ls .deps/sources); do test -L .deps/$$part || { rm -rf .deps/$$part; ln -s sources/$$part .deps; }; done

# conda's Java has certificates of its own, and so does not know those that a company adds to the system's.
SYSTEM_TRUST := $(firstword $(wildcard /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts))
.deps/jars: POM = tests/judges/pom.xml
.deps/spark4-jars: POM = tests/judges/spark4/pom.xml
.deps/spark-tests: POM = tests/conformance/pom.xml
.deps/jars .deps/spark4-jars .deps/spark-tests: .deps/dev
	@MAVEN_OPTS="$(SYSTEM_TRUST:%=-Djavax.net.ssl.trustStore=%) $$MAVEN_OPTS" tools/cached.sh $(@F) \
	  'mvn --quiet --batch-mode --file $(POM) dependency:copy -Dmaven.repo.local="$$dest.maven" \
	  -DoutputDirectory="$$dest"; rm -rf "$$dest.maven"' $(POM)

# Each is a folder for PYTHONPATH, since its packages clash with those of requirements-dev.txt.
.deps/spark4 .deps/delta-spark .deps/lakebench: .deps/env
	@tools/cached.sh $(@F) 'pip install --quiet --no-deps --target "$$dest" -r tests/judges/spark4/$(@F).txt' \
	  tests/judges/spark4/$(@F).txt

.deps/tpcds: .deps/env
	@tools/cached.sh tpcds 'pip install --quiet --no-deps --target "$$dest" -r tests/conformance/tpcds.txt' \
	  tests/conformance/tpcds.txt

# PySpark with its tests, and without the parts that start a JVM, as pyspark-client is.
.deps/parity: .deps/spark4
	@tools/cached.sh $(@F) 'pip install --quiet --no-deps --target "$$dest" -r tests/conformance/requirements.txt; \
	  python -m zipfile -e .deps/spark4/pyspark/python/lib/pyspark.zip "$$dest"; \
	  rm -r "$$dest/pyspark/core" "$$dest/pyspark/sql/classic"' \
	  tests/conformance/requirements.txt tests/judges/spark4/spark4.txt

.deps/web: PACKAGE = web/package.json
.deps/node: PACKAGE = tests/judges/azurite/package.json
.deps/powerbi: PACKAGE = tests/judges/powerbi/package.json
.deps/web .deps/node .deps/powerbi: .deps/env
	@tools/cached.sh $(@F) 'mkdir "$$dest"; cp $(PACKAGE) "$$dest"; \
	  npm install --prefix "$$dest" --include=dev --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel=error' \
	  $(PACKAGE)
