# `make install` and `make uninstall` take PREFIX and DESTDIR. `make deb` leaves packages in $(BUILD).

SAMPLES := $(notdir $(wildcard conf/*))
MANUAL := $(notdir $(wildcard docs/*))
DOC_FOLDER = $(DESTDIR)$(DATADIR)/doc/tilecast

INSTALLED_PROGRAM = $(DESTDIR)$(BINDIR)/tilecast
INSTALLED_MAN_PAGE = $(DESTDIR)$(DATADIR)/man/man1/tilecast.1
INSTALLED_COMPLETION = $(DESTDIR)$(DATADIR)/bash-completion/completions/tilecast
# systemd searches lib/ of the system's prefixes, but share/ of one in a home folder.
UNIT_BASE = $(if $(filter /usr /usr/local,$(PREFIX)),$(PREFIX)/lib,$(DATADIR))
INSTALLED_UNIT = $(DESTDIR)$(UNIT_BASE)/systemd/user/tilecast.service

TABLE_OBJECTS := $(addprefix $(BUILD)/server/,settings/option_table.o settings/options.o \
    settings/help.o api/parameter_table.o api/text.o)
$(BUILD)/packaging/fill_template: $(BUILD)/packaging/fill_template.o $(TABLE_OBJECTS)
	$(call announce,link) $(LINK) -o $@ $^

GENERATED := $(BUILD)/packaging/tilecast.1 $(BUILD)/packaging/completion.bash
$(GENERATED): $(BUILD)/%: % $(BUILD)/packaging/fill_template
	$(call announce,fill) $(BUILD)/packaging/fill_template < $< > $@
all: $(GENERATED)

.PHONY: install install-program uninstall deb
install: install-program install-library
install-program: all
	install -D $(BUILD)/tilecast '$(INSTALLED_PROGRAM)'
	install -D -m 644 $(BUILD)/packaging/tilecast.1 '$(INSTALLED_MAN_PAGE)'
	install -D -m 644 $(BUILD)/packaging/completion.bash '$(INSTALLED_COMPLETION)'
	sed 's|@BINDIR@|$(BINDIR)|' packaging/tilecast.service | \
	    install -D -m 644 /dev/stdin '$(INSTALLED_UNIT)'
	install -D -m 644 -t '$(DOC_FOLDER)' README.md
	install -D -m 644 -t '$(DOC_FOLDER)/docs' $(MANUAL:%=docs/%)
	install -D -m 644 -t '$(DOC_FOLDER)/conf' $(SAMPLES:%=conf/%)

uninstall: uninstall-library
	rm -f '$(INSTALLED_PROGRAM)' '$(INSTALLED_MAN_PAGE)' '$(INSTALLED_COMPLETION)' '$(INSTALLED_UNIT)'
	rm -rf '$(DOC_FOLDER)'

deb: packages-deb
	+@$(MAKE) $(PARALLEL)
	+@MAKE='$(MAKE) $(PARALLEL)' scripts/make-debs $(BUILD) $(VERSION)
