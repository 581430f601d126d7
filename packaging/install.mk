PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

# `calcview --help` finds these two from the program's own place.
TO_SAMPLES = $(DESTDIR)$(PREFIX)/share/calcview
TO_MANUAL = $(DESTDIR)$(PREFIX)/share/doc/calcview

TO_PROGRAM = $(DESTDIR)$(PREFIX)/bin/calcview
TO_LIBRARY = $(DESTDIR)$(LIBDIR)/libcalcview.so
TO_DRIVER = $(DESTDIR)$(LIBDIR)/odbc/libcalcviewodbc.so
TO_PKG_CONFIG = $(DESTDIR)$(LIBDIR)/pkgconfig/calcview.pc
TO_HEADER = $(DESTDIR)$(PREFIX)/include/calcview.h
TO_MAN_PAGE = $(DESTDIR)$(PREFIX)/share/man/man1/calcview.1
TO_COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/calcview

LINKED_FROM_MANUAL = $(addsuffix /README.md,$(FOLDERS) cli bench compiler/rules) \
    client/calcview.h packaging/calcview.service

# The loader finds a library in /usr/local/lib only through its cache.
REFRESH_LOADER = $(if $(DESTDIR),,if [ "$$(id -u)" = 0 ]; then /sbin/ldconfig; fi)

$(OUT)/calcview.man $(OUT)/calcview.bash: $(OUT)/calcview.%: $(OUT)/calcview
	@$< help --format $* >$@

all: $(OUT)/calcview.man $(OUT)/calcview.bash

## install: below PREFIX (default /usr/local); also takes DESTDIR and LIBDIR
.PHONY: install
install: all
	install -D $(OUT)/calcview "$(TO_PROGRAM)"
	install -D -m 644 $(OUT)/libcalcview.so "$(TO_LIBRARY).$(SOVERSION)"
	ln -sf libcalcview.so.$(SOVERSION) "$(TO_LIBRARY)"
	install -D -m 644 $(OUT)/libcalcviewodbc.so "$(TO_DRIVER)"
	install -D -m 644 client/calcview.h "$(TO_HEADER)"
	install -D -m 644 $(OUT)/calcview.man "$(TO_MAN_PAGE)"
	install -D -m 644 $(OUT)/calcview.bash "$(TO_COMPLETION)"
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
	    packaging/calcview.pc.in | install -D -m 644 /dev/stdin "$(TO_PKG_CONFIG)"
	install -d "$(TO_SAMPLES)" "$(TO_MANUAL)"
	cp -R samples "$(TO_SAMPLES)"
	cp -R --parents README.md LICENSE docs $(LINKED_FROM_MANUAL) "$(TO_MANUAL)"
	ln -sfn ../../calcview/samples "$(TO_MANUAL)/samples"
	chmod -R u=rwX,go=rX "$(TO_SAMPLES)" "$(TO_MANUAL)"
	$(REFRESH_LOADER)

## uninstall: undo that; give it the same variables
.PHONY: uninstall
uninstall:
	rm -f "$(TO_PROGRAM)" "$(TO_LIBRARY)" "$(TO_LIBRARY).$(SOVERSION)" "$(TO_DRIVER)" \
	    "$(TO_HEADER)" "$(TO_MAN_PAGE)" "$(TO_COMPLETION)" "$(TO_PKG_CONFIG)"
	rm -rf "$(TO_SAMPLES)/samples" "$(TO_MANUAL)"
	[ ! -d "$(TO_SAMPLES)" ] || rmdir --ignore-fail-on-non-empty "$(TO_SAMPLES)"
	$(REFRESH_LOADER)

DEB_STAGE = $(OUT)/deb/debian/calcview

## deb: a Debian package, build/calcview.deb (needs dpkg-dev)
.PHONY: deb
deb: all
	@rm -rf $(DEB_STAGE)
	@$(MAKE) --silent install DESTDIR=$(DEB_STAGE) PREFIX=/usr \
	    LIBDIR=/usr/lib/$(shell $(CC) -print-multiarch)
	@packaging/make-deb $(DEB_STAGE) $(VERSION) $(OUT)/calcview.deb
