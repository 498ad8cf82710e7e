sim_sources += files('journal.c', 'measures.c', 'prices.c', 'study_file.c', 'sweep_folder.c', 'sweep_read.c')
