-- Every data file is replaced, and no row changes.
CALL lake.system.rewrite_data_files(table => 'shop.orders', options => map('rewrite-all', 'true'));
