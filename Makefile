# Every target installs what it needs inside the checkout first.
TOOLCHAIN ?= $(or $(realpath .toolchain),$(CURDIR)/.toolchain)
BUILD ?= build
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
BARE_ROOT ?= .cache/debian
APP ?= examples/report-service/server.js

export PATH := $(TOOLCHAIN)/bin:$(CURDIR)/node_modules/.bin:$(PATH)
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1
export DO_NOT_TRACK := 1
NPM_INSTALL = npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error

.PHONY: build run bench test unit-test sanitized-test sanitize sanitize-quick fuzz soak
.PHONY: stage package install conda test-deploy docs lint check format clean
CXX_FILES = $(shell find src tests bench -name node_modules -prune -o -regex '.*\.\(cc\|h\)' -print 2>/dev/null)
TIDY ?= $(filter %.cc,$(CXX_FILES))

build: $(BUILD)/build.ninja node_modules/.package-lock.json
	@ninja -C $(BUILD) -j$(JOBS) --quiet spindle

run: build examples/report-service/node_modules/.package-lock.json
	$(BUILD)/bin/spindle serve $(APP)

bench: build bench/node_modules/.package-lock.json
	@ninja -C $(BUILD) --quiet floors
	@node bench/run.ts $(BENCH)

test: build tests/js/napi/node_modules/.package-lock.json unit-test tests/js/apps/node_modules/.package-lock.json \
      tests/js/http2/node_modules/.package-lock.json \
      examples/report-service/node_modules/.package-lock.json
	SANITIZED=$(SANITIZE) node tests/run.ts $(BUILD)/bin/spindle $(TESTS)

unit-test: $(BUILD)/build.ninja
	@ninja -C $(BUILD) -j$(JOBS) --quiet unit_tests
	$(BUILD)/bin/unit_tests --gtest_brief=1

ASAN = BUILD=build-asan SANITIZE=address,undefined
TSAN = BUILD=build-tsan SANITIZE=thread
THREADED = worker_threads/storms pool/ supervisor/rescue supervisor/reload
# Reports go to files, since a test may expect its child to die. V8 scans the real stack for
# pointers.
REPORTS = $(abspath $(BUILD))/reports
sanitized-test: export ASAN_OPTIONS = log_path=$(REPORTS)/asan:allocator_may_return_null=1:detect_stack_use_after_return=0:verify_asan_link_order=0
sanitized-test: export UBSAN_OPTIONS = log_path=$(REPORTS)/ubsan:print_stacktrace=1
sanitized-test: export TSAN_OPTIONS = log_path=$(REPORTS)/tsan:suppressions=$(CURDIR)/tests/support/tsan.supp
sanitized-test:
	@rm -rf $(REPORTS) && mkdir -p $(REPORTS)
	@$(MAKE) $(GOAL); status=$$?; ! grep -r -A40 -E 'Sanitizer:|runtime error' $(REPORTS) && exit $$status

sanitize:
	$(MAKE) $(ASAN) sanitized-test GOAL=test
	$(MAKE) $(TSAN) sanitized-test GOAL=test TESTS="$(THREADED)"

# Only the layers below V8, which build in a minute.
sanitize-quick:
	$(MAKE) $(ASAN) sanitized-test GOAL=unit-test
	$(MAKE) $(TSAN) sanitized-test GOAL=unit-test

fuzz: build
	@ninja -C $(BUILD) -j$(JOBS) --quiet fuzzers
	node tests/fuzz/run.ts $(BUILD) $(or $(DURATION),600) $(FUZZ)

soak: build tests/soak/node_modules/.package-lock.json
	node tests/soak/run.ts $(BUILD)/bin/spindle $(or $(DURATION),1800)

VERSION = $(shell sed -n 's/^  "version": "\(.*\)",/\1/p' package.json)
RELEASE = spindle-$(VERSION)-linux-$(shell uname -m)
pinned = $(shell sed -n 's/^  - $(1)=//p' environment.yml)

stage: build
	@rm -rf $(BUILD)/$(RELEASE)
	node packaging/stage.ts $(BUILD)/bin/spindle $(TOOLCHAIN) $(BUILD)/$(RELEASE)

package: stage
	tar -C $(BUILD) --owner=0 --group=0 --sort=name -czf $(BUILD)/$(RELEASE).tar.gz $(RELEASE)

# Each file is replaced rather than rewritten, since a service may be running from it.
install: stage
	mkdir -p "$(DESTDIR)$(PREFIX)"
	cp -R --remove-destination $(BUILD)/$(RELEASE)/* "$(DESTDIR)$(PREFIX)"

conda: stage
	SPINDLE_VERSION=$(VERSION) SPINDLE_STAGE=$(abspath $(BUILD)/$(RELEASE)) \
	  NODEJS_VERSION=$(call pinned,nodejs) OPENSSL_VERSION=$(call pinned,openssl) \
	  GXX_VERSION=$(call pinned,gxx) HDR_VERSION=$(call pinned,hdrhistogram-c) \
	  ZLIB_NG_VERSION=$(call pinned,zlib-ng) \
	  rattler-build build --recipe packaging/recipe.yaml -c conda-forge --output-dir $(BUILD)/conda

# Needs root, and the programs that docs/deploy.md lists.
test-deploy: package examples/report-service/node_modules/.package-lock.json $(BARE_ROOT)
	for file in tests/deploy/*$(DEPLOY)*.test.cjs; do \
	  BARE_ROOT=$(BARE_ROOT) unshare --net node $$file $(BUILD)/$(RELEASE) || exit; done

$(BARE_ROOT):
	debootstrap --variant=minbase --include=ca-certificates bookworm $@.part $(DEBIAN_MIRROR)
	mv $@.part $@

docs: build
	node tools/manual/print.ts $(BUILD)/bin/spindle > docs/commands.md

lint: check
	@echo clang-tidy; echo $(TIDY) | xargs -n1 -P$(JOBS) clang-tidy -p $(BUILD) --quiet

# All of `lint` but clang-tidy, which takes minutes.
check: build tests/js/pool/node_modules/.package-lock.json
	@clang-format --dry-run --Werror $(CXX_FILES)
	biome check --error-on-warnings --diagnostic-level=warn
	tsc -p . && tsc -p tests/js/pool && tsc -p src/doctor/page
	node tools/check-layers.ts
	tools/check-imports $(BUILD)/bin/spindle

format: node_modules/.package-lock.json
	@clang-format -i $(CXX_FILES)
	@biome format --write --reporter=summary >/dev/null

clean:
	rm -rf $(BUILD)

# Compared by content, since a checkout changes file times.
ifneq ($(shell cmp -s environment.yml $(TOOLCHAIN)/environment.yml && echo same),same)
.PHONY: $(TOOLCHAIN)/environment.yml
endif
$(TOOLCHAIN)/environment.yml:
	@echo "Installing the toolchain in $(TOOLCHAIN)"
	@tools/install-toolchain $(TOOLCHAIN)
	@cp environment.yml $@

node_modules/.package-lock.json: package-lock.json | $(TOOLCHAIN)/environment.yml
	$(NPM_INSTALL)

%/node_modules/.package-lock.json: %/package-lock.json | $(TOOLCHAIN)/environment.yml
	cd $* && $(NPM_INSTALL)

$(BUILD)/build.ninja: | $(TOOLCHAIN)/environment.yml
	cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH=$(TOOLCHAIN) \
	  -DCMAKE_CXX_COMPILER=$(TOOLCHAIN)/bin/g++ -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
	  -DSPINDLE_SANITIZE=$(SANITIZE)
