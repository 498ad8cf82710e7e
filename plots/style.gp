# The look that all of Paddock's figures share. It is copied into each figure's script.
set encoding utf8
font = "DejaVu Sans,7"
unset key
set border 3 front lw 0.6
set tics nomirror out scale 0.4, 0
set xtics offset 0, 0.35
set ytics offset 0.6, 0
set cbtics offset -0.7, 0 scale 0
set grid back lt 1 lc "#e8e8e8" lw 0.4
set errorbars 0.5
set clip two
set style fill solid noborder
band = 0.2    # the opacity of a band
symbols = 6   # along a line

# Colours that colour-blind readers can tell apart, from Okabe and Ito's set and Paul Tol's. Each
# style has its own symbol and dashes too, which is what is left in grey print.
colours = "#0072b2 #e69f00 #009e73 #d55e00 #56b4e9 #882255 #777777 #cc79a7 #332288 #999933 #000000 #44aa99"
shapes = "5 9 11 7 13 15 4 8 6 10 2 12"
set dashtype 11 (5, 3)
set dashtype 12 (2, 3)
set dashtype 13 (8, 3, 2, 3)
dashes = "1 11 13 1 12 11 1 13 12 1 11 13"
do for [i = 0:23] {
    k = (i + 5 * (i / 12)) % 12 + 1
    set style line i + 1 lc rgb word(colours, i % 12 + 1) lw 1 \
        pt int(word(shapes, k)) ps 0.4 dt int(word(dashes, k))
}

# What a worker does, from dark to light.
set style line 25 lc "#004488"
set style line 26 lc "#ddaa33"
set style line 27 lc "#e0e0e0"
# Moved tasks, trouble and its end.
set style line 28 lc "#cc3311" lw 0.6 pt 11 ps 0.4
set style line 29 lc "#000000" lw 1 pt 2 ps 0.5
set style line 30 lc "#009e73" lw 0.8 pt 6 ps 0.45

guide = 40
set style line guide lc "#000000" lw 0.5 dt 11

# Heat maps run from dark to light, in grey as well.
set palette defined (0 "#00204d", 1 "#414d6b", 2 "#7c7b78", 3 "#bcaf6f", 4 "#ffea46")
