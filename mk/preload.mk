# The library that is preloaded into ninja is compiled into the program, so there is nothing more to
# install. It runs inside ninja, and so gets no sanitizer.
$(OUT)/ninja-preload.so: build/ninja/preload.c build/ninja/preload.h
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) -O2 -shared -fPIC -s $< -ldl -o $@

$(OUT)/build/ninja/hook.o: $(OUT)/ninja-preload.so
$(OUT)/build/ninja/hook.o: private COMPILE_FLAGS += -Wa,-I$(OUT)
