# `make help` lists the targets.

# A folder may include only those before it. libcalcview is made of all but cli.
FOLDERS := base syntax expr storage views compiler runtime engine inspect web wire cluster client server assurance
PACKAGES := libssl libcrypto libuv libxml-2.0 libpcre2-8 jansson icu-uc icu-i18n zlib libzstd inih

VERSION := $(shell sed -n 's/.*define CALCVIEW_VERSION "\(.*\)"/\1/p' client/calcview.h)
SOVERSION := 0

VARIANT ?= release
FLAGS_release := -O3 -g1
FLAGS_portable := $(FLAGS_release) -DCV_PORTABLE
FLAGS_strict := $(FLAGS_release) -Werror
FLAGS_debug := -O0 -g
FLAGS_asan := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# ThreadSanitizer cannot take cloned functions anyway, so its tests cover the portable code too.
FLAGS_tsan := -O1 -g -fsanitize=thread -DCV_PORTABLE
export TSAN_OPTIONS += suppressions=$(CURDIR)/tests/tsan.supp
# Clang has no __SANITIZE_ADDRESS__ of its own, and would report each NULL + 0 of an empty list.
FLAGS_fuzz := -O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
    -fno-sanitize=pointer-overflow -D__SANITIZE_ADDRESS__
FLAGS_coverage := -O0 -g --coverage -fprofile-update=atomic
FLAGS := $(or $(FLAGS_$(VARIANT)),$(error Unknown VARIANT "$(VARIANT)"; see `make help`))
OUT := $(if $(filter release,$(VARIANT)),build,build/$(VARIANT))

INCLUDES := -I. -D_GNU_SOURCE \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) libedit))
WARNINGS := -Wall -Wextra -Wshadow
# One set of objects serves the program and the shared libraries. Hidden symbols keep calls direct.
SHAREABLE := -fPIC -fvisibility=hidden
COMPILE := $(INCLUDES) $(CPPFLAGS) $(FLAGS) $(SHAREABLE) $(WARNINGS) -pthread -MMD -MP

# Each shared library costs time at every start, so a program gets only those that it calls.
LINK := $(CC) $(FLAGS) -Wl,-O1,--as-needed $(LDFLAGS)
LIBRARIES := $(shell pkg-config --libs $(PACKAGES)) -lbidgcc000 -lstdc++ -lm -pthread $(LDLIBS)

files = $(sort $(shell find $(1) -name node_modules -prune -o -type f -name '$(2)' -print 2>/dev/null))
sources = $(call files,$(1),*.c) $(call files,$(1),*.cc)
objects = $(patsubst %,$(OUT)/obj/%.o,$(call sources,$(1))) \
    $(if $(filter web,$(1)),$(WEB_FILES:%=$(OUT)/web/%.o))

WEB_FILES := chart.js dagre.js trace.js trace.css workbench.html workbench.js workbench.css
ALL_FOLDERS := $(FOLDERS) cli tests
UNIT_TESTS := $(patsubst tests/unit/%.c,$(OUT)/tests/%,$(wildcard tests/unit/*_test.c))
SQL_TESTS ?= $(call files,tests/sql,*.test)
CLI_TESTS := $(wildcard tests/cli/*_test.sh)

.SECONDARY:
.DELETE_ON_ERROR:

## all: build/calcview, the library and the ODBC driver (the default)
.PHONY: all
all: $(OUT)/calcview $(OUT)/libcalcview.so $(OUT)/libcalcviewodbc.so

$(OUT)/obj/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=gnu17 $(COMPILE) $(CFLAGS) -c $< -o $@

$(OUT)/obj/%.cc.o: %.cc
	@mkdir -p $(@D)
	$(CXX) -std=gnu++17 $(COMPILE) $(CXXFLAGS) -c $< -o $@

include web/embed.mk packaging/install.mk

# The driver's entry points have the names of the driver manager's, so no program may get them.
ODBC_OBJECTS := $(call objects,client/odbc)

$(OUT)/libcalcview.a: $(filter-out $(ODBC_OBJECTS),$(call objects,$(FOLDERS)))
	@rm -f $@
	@$(AR) qcs $@ $^

$(OUT)/calcview: $(call objects,cli) $(OUT)/libcalcview.a
	@$(LINK) $^ $(LIBRARIES) -ledit -o $@

API_OBJECTS := $(patsubst %,$(OUT)/obj/%.o,$(wildcard client/*.c))
$(API_OBJECTS): COMPILE += -fvisibility=default
$(API_OBJECTS): packaging/calcview.map

$(OUT)/libcalcview.so: $(API_OBJECTS) $(OUT)/libcalcview.a packaging/calcview.map
	@$(LINK) -shared -Wl,-z,nodelete,-soname,$(@F).$(SOVERSION),--version-script,$(lastword $^) \
	    $(filter-out %.map,$^) $(LIBRARIES) -o $@

$(OUT)/libcalcviewodbc.so: $(ODBC_OBJECTS) $(OUT)/libcalcview.a
	@$(LINK) -shared -Wl,-z,nodelete,--exclude-libs,ALL $^ $(LIBRARIES) -lodbcinst -o $@

$(OUT)/sqltest: $(call objects,tests/runner) $(OUT)/libcalcview.a
	@$(LINK) $^ $(LIBRARIES) -o $@

$(OUT)/latency: $(call objects,bench/latency) $(OUT)/libcalcview.a
	@$(LINK) $^ $(LIBRARIES) -o $@

$(OUT)/obj/bench/server/postgres.c.o: CFLAGS += -isystem $(shell pkg-config --variable=includedir libpq)
$(OUT)/server-load: $(call objects,bench/server) $(OUT)/libcalcview.a
	@$(LINK) $^ $(LIBRARIES) -lpq -o $@

$(OUT)/odbc-read: $(call objects,bench/compare)
	@$(LINK) $^ -lodbc -o $@

$(OUT)/line-client: $(call objects,tests/line_client) $(OUT)/libcalcview.a
	@$(LINK) $^ $(LIBRARIES) -o $@

$(OUT)/routing: $(call objects,bench/routing) $(OUT)/libcalcview.a
	@$(LINK) $^ $(LIBRARIES) -o $@

$(OUT)/soak: $(call objects,tests/soak) $(OUT)/libcalcview.a
	@$(LINK) $^ $(LIBRARIES) -o $@

$(OUT)/tests/%: $(OUT)/obj/tests/unit/%.c.o $(OUT)/libcalcview.a
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBRARIES) -lcmocka -o $@

-include $(call files,$(OUT)/obj,*.d)

## test: all tests; test-unit, test-sql and test-cli run one kind
.PHONY: test test-programs test-unit test-sql test-cli
test: test-unit test-cli test-sql

test-programs: $(UNIT_TESTS) $(OUT)/sqltest $(OUT)/calcview

test-unit: $(UNIT_TESTS) | $(OUT)/calcview
	@tests/run_each.sh $^

test-sql: $(OUT)/sqltest $(OUT)/calcview
	@$< $(SQL_TESTS)

test-cli: $(OUT)/calcview $(OUT)/sqltest
	@CALCVIEW=$(abspath $<) tests/run_each.sh $(CLI_TESTS)

NODE_MODULES := tests/server/node_modules/.package-lock.json
SERVER_TESTS ?= $(wildcard tests/server/*.test.js)

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --silent --no-audit --no-fund

## test-server: the server against stock clients (needs Node.js 18 and npm)
.PHONY: test-server
test-server: $(OUT)/calcview $(NODE_MODULES)
	@CALCVIEW=$(abspath $<) node --test $(SERVER_TESTS)

# For other programs that load our libraries. Their own leaks are not ours to find.
LOADER_ENV_asan = LD_PRELOAD=$(shell $(CC) -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0

## test-odbc: the ODBC driver, with isql and pyodbc (needs unixodbc and python3-pyodbc)
.PHONY: test-odbc
test-odbc: all
	@CALCVIEW=$(OUT)/calcview $(LOADER_ENV_$(VARIANT)) tests/odbc/run

## test-compare: calcview compare on PostgreSQL and SQLite (needs those and their ODBC drivers)
.PHONY: test-compare
test-compare: $(OUT)/calcview
	@CALCVIEW=$(abspath $<) tests/compare/run

## test-package: the Debian package and `make install`, with the source hidden (needs curl and groff)
.PHONY: test-package
test-package: deb
	+@tests/package/run

## test-manual: the manual's examples (needs Node.js, npm, curl, iproute2, etcd, unixodbc and python3-pyodbc)
.PHONY: test-manual
test-manual: all $(NODE_MODULES)
	@rm -rf $(OUT)/installed
	@$(MAKE) --silent install PREFIX=$(abspath $(OUT)/installed) REFRESH_LOADER=
	@tests/manual/run $(OUT)/installed $(MANUAL_PAGES)

## test-soak: 500 connections to a server for 20 seconds; SOAK_SECONDS=600 is the full form
.PHONY: test-soak
test-soak: $(OUT)/soak $(OUT)/calcview
	@$< $(SOAK_SECONDS)

ODATA_MODULES := tests/odata/node_modules/.package-lock.json

## test-odata: the HTTP listener and OData, with OpenUI5 (also needs Chromium)
.PHONY: test-odata
test-odata: $(OUT)/calcview $(NODE_MODULES) $(ODATA_MODULES)
	@CALCVIEW=$(abspath $<) node --test tests/odata/*.test.js

## test-web: the trace page, the workbench and the sample's page, in Chromium
.PHONY: test-web
test-web: $(OUT)/calcview $(NODE_MODULES) $(ODATA_MODULES)
	@CALCVIEW=$(abspath $<) node --test tests/web/*.test.js

## cluster: etcd and three nodes on this machine, until Ctrl-C (needs etcd)
.PHONY: cluster
cluster: $(OUT)/calcview
	@CALCVIEW=$< samples/cluster/start build/cluster

CLUSTER_TESTS ?= $(wildcard tests/cluster/*.test.js)
FAULT_ROUNDS ?= 5

## test-cluster: several nodes (needs etcd, Node.js 18, npm, unixodbc and python3-pyodbc)
.PHONY: test-cluster
test-cluster: all $(OUT)/sqltest $(OUT)/line-client $(NODE_MODULES)
	@CALCVIEW=$(abspath $(OUT)/calcview) LOADER_ENV='$(LOADER_ENV_$(VARIANT))' \
	    node --test $(CLUSTER_TESTS)

## test-faults: a bank under kills, pauses and partitions; FAULT_ROUNDS=200 is the full form
.PHONY: test-faults
test-faults: $(OUT)/calcview $(NODE_MODULES)
	@CALCVIEW=$(abspath $<) tests/cluster/faults/run --rounds $(FAULT_ROUNDS)

## test-crashes: 1,000 kills, and a fault at every call of the disk; `make test` runs a sample
.PHONY: test-crashes
test-crashes: $(OUT)/tests/kill_test $(OUT)/tests/disk_fault_test
	@for test in $^; do CALCVIEW_FULL_CRASH_TESTS=1 $$test || exit 1; done

## asan: the tests under AddressSanitizer and UndefinedBehaviorSanitizer
## tsan: the tests under ThreadSanitizer
## portable: the tests of a build without code for particular processors
.PHONY: asan tsan portable
asan tsan portable:
	@$(MAKE) --no-print-directory VARIANT=$@ test

## coverage: the lines that the tests reach, in build/coverage/index.html (needs gcovr)
.PHONY: coverage
coverage:
	@$(MAKE) --no-print-directory VARIANT=coverage test
	gcovr --exclude tests/ --print-summary --html-details build/coverage/index.html build/coverage

## bench: calcview against its peers; pass options in BENCH_ARGS
.PHONY: bench
bench: all $(OUT)/latency $(OUT)/server-load $(OUT)/odbc-read
	bench/run $(BENCH_ARGS)

FORMATTED = $(foreach pattern,*.c *.cc *.h *.inc,$(call files,$(ALL_FOLDERS) bench samples,$(pattern)))
TIDIED := $(patsubst %,tidy/%,$(call files,$(ALL_FOLDERS),*.c))
ALL_PROCESSORS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
scripts = $(shell grep -rlIE '^#!.*\b($(1))$$' --exclude='*.md' --exclude-dir=node_modules \
    $(wildcard $(2)) /dev/null)
python = $(sort $(call scripts,python3,$(1)) $(call files,$(1),*.py))

## format: lay out the C sources with clang-format
.PHONY: format
format:
	@clang-format -i $(FORMATTED)

## lint: layout, clang-tidy, warnings of GCC and Clang, dependencies and scripts; tidy/FILE checks one file
.PHONY: lint lint-format lint-folders lint-shell lint-python lint-javascript lint-warnings
.PHONY: lint-circles lint-clang objects $(TIDIED)
lint:
	@$(MAKE) --no-print-directory --keep-going --output-sync $(ALL_PROCESSORS) \
	    lint-format lint-folders lint-shell lint-python lint-javascript lint-warnings lint-clang \
	    $(TIDIED)

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

lint-folders:
	@tests/check_includes.sh $(FOLDERS) cli

lint-shell:
	shellcheck -x $(sort $(call scripts,sh|bash,bootstrap .ci bench packaging samples tests) $(call files,tests,*.sh))

# mypy takes one folder at a time, as each has a script named `run`.
lint-python:
	flake8 $(call python,bench tests)
	$(foreach folder,$(wildcard bench tests/compare tests/corpus tests/differential tests/export tests/fuzz tests/limits tests/manual tests/odbc tests/random_views),\
	    MYPYPATH=tests/export mypy --strict --cache-dir build/mypy --scripts-are-modules $(call python,$(folder)) &&) true

lint-javascript: $(NODE_MODULES) $(ODATA_MODULES) tests/web/node_modules/.package-lock.json
	tests/server/node_modules/.bin/eslint --config tests/web/eslint.config.js web samples tests/web
	cd tests/server && npx tsc --project ../../web && npx tsc --project ../web
	cd tests/server && npx eslint . && npx tsc && npx tsc --project ../odata
	cd tests/cluster && ../server/node_modules/.bin/eslint --config ../server/eslint.config.js .
	cd tests/server && npx tsc --project ../cluster
	cd tests/odata && ../server/node_modules/.bin/eslint --config ../server/eslint.config.js .

lint-warnings:
	@$(MAKE) --no-print-directory VARIANT=strict objects lint-circles

lint-circles: $(call objects,$(FOLDERS) cli)
	@tests/check_circles.sh $^

CLANG_CHECK := clang -fsyntax-only -Werror $(INCLUDES) $(WARNINGS)
lint-clang:
	@$(CLANG_CHECK) -std=gnu17 $(call files,$(ALL_FOLDERS),*.c)
	@$(CLANG_CHECK) -std=gnu17 -DCV_PORTABLE $$(grep -rl --include='*.c' CV_X86 $(FOLDERS))
	@$(CLANG_CHECK) -std=gnu++17 $(call files,$(ALL_FOLDERS),*.cc)

objects: $(call objects,$(ALL_FOLDERS))

$(TIDIED): tidy/%:
	@clang-tidy --quiet $* -- -std=gnu17 $(INCLUDES) $(WARNINGS) -fno-caret-diagnostics

## compile_commands.json: for clangd and other editors' tools (needs bear)
.PHONY: compile_commands.json
compile_commands.json:
	bear -- $(MAKE) --always-make VARIANT=debug objects

include tests/fuzz/fuzz.mk

## clean: remove all that was built
.PHONY: clean
clean:
	rm -rf build

## help: this list
.PHONY: help
help:
	@sed -n 's/^## //p' Makefile | awk -F': ' '{ printf "  %-22s %s\n", $$1, $$2 }'
	@echo 'VARIANT is release, debug, asan, tsan, portable, strict, coverage or fuzz.'
	@echo 'All but release are built in build/VARIANT.'
