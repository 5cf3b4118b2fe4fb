# SPDX-License-Identifier: GPL-2.0-only
# Each target is a command of make/thaw; `make help` lists them.

THAW := PYTHONPATH=make python3 -m thaw

PLAIN_TARGETS := jdk fastdebug criu criu-stock examples dist assemble test-zdtm lint format demo
TEST_TARGETS := test-jtreg test-gtest test-python test-slow test-soak test-cycles test-upstream
TEST_TARGETS += test-hosts test-containers test-arm64

.PHONY: all $(PLAIN_TARGETS) $(TEST_TARGETS) test patches discard-edits bench bench-vm help clean
.NOTPARALLEL:

# These reach the recipes through the environment, so that neither make nor the shell interprets them.
$(foreach name,ARGS FILES MESSAGE PATCH TEST,$(eval override export $(name) := $$(value $(name))))

all: jdk

build/config.json:
	@./configure

$(PLAIN_TARGETS) test: build/config.json
	@$(THAW) $@

$(TEST_TARGETS): build/config.json
	@$(THAW) $@ --select="$$TEST"

patches: build/config.json
	@$(THAW) $@ --patch="$$PATCH" --message="$$MESSAGE" --files="$$FILES"

discard-edits: build/config.json
	@$(THAW) $@ --files="$$FILES"

bench bench-vm: build/config.json
	@$(THAW) $@ --args="$$ARGS"

help:
	@cat make/help.txt

clean:
	rm -rf build
