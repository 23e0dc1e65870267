(* Identities between sums of products of rational powers of atoms, decided by computation. *)
Inductive expr :=
  Num (q : Q) | Atom (i : nat) | Factor (i : nat) (n : Q) | Neg (a : expr) | Add (a b : expr) | Mul (a b :
  expr).
Fixpoint eval (xs : list R) e :=
  match e with
  | Num q => num q | Atom i => nth i xs 0 | Factor i n => power (nth i xs 0) (num n)
  | Neg a => - eval xs a | Add a b => eval xs a + eval xs b | Mul a b => eval xs a * eval xs b
  end.

Section Algebra.
Context (xs : list R) (kinds : list kind) (signs : forall i, holds (nth i kinds Any) (nth i xs 0)).
Definition monomial := list (nat * Q).
Definition polynomial := list (Q * monomial).
Fixpoint of_monomial (m : monomial) :=
  match m with [] => 1 | (i, n) :: m => power (nth i xs 0) (num n) * of_monomial m end.
Fixpoint of_polynomial (p : polynomial) :=
  match p with [] => 0 | (c, m) :: p => num c * of_monomial m + of_polynomial p end.
Definition may_add i a b := let k := nth i kinds Any in
  (no_minus k || is_whole a && is_whole b) && (no_zero k || negb (less a 0) && negb (less b 0)).
Lemma may_add_ok i a b : may_add i a b = true ->
  power (nth i xs 0) (num (qadd a b)) = power (nth i xs 0) (num a) * power (nth i xs 0) (num b).
Proof.
  intros [A B]%andb_prop. rewrite num_add. specialize (signs i). apply power_add.
  - destruct (is_whole_spec a), (is_whole_spec b), (nth i kinds Any); simpl in *; auto; try easy; left; lra.
  - revert B. compare_all; destruct (nth i kinds Any); simpl in *; try easy; lra.
Qed.
Definition put i n (m : monomial) := if Qeq_bool n 0 then m else (i, n) :: m.
Lemma put_ok i n m : of_monomial (put i n m) = power (nth i xs 0) (num n) * of_monomial m.
Proof.
  unfold put. destruct Qeq_bool eqn:E; auto. rewrite (same_num _ _ E). change (num 0) with 0.
  rewrite power_0. ring.
Qed.
Fixpoint insert i a (m : monomial) :=
  match m with
  | [] => put i a []
  | (j, b) :: r => if (j <? i)%nat then (j, b) :: insert i a r
                   else if (i =? j)%nat && may_add i a b then put i (qadd a b) r else put i a m
  end.
Lemma insert_ok i a m : of_monomial (insert i a m) = power (nth i xs 0) (num a) * of_monomial m.
Proof.
  induction m as [|[j b] r IH]; cbn [insert]; [apply put_ok|].
  destruct (j <? i)%nat; [simpl; rewrite IH; ring|].
  destruct (_ && _) eqn:E; rewrite put_ok; auto. apply andb_prop in E as [->%Nat.eqb_eq E].
  rewrite (may_add_ok _ _ _ E). simpl. ring.
Qed.
Fixpoint merge (m k : monomial) := match m with [] => k | (i, a) :: m => insert i a (merge m k) end.
Lemma merge_ok m k : of_monomial (merge m k) = of_monomial m * of_monomial k.
Proof. induction m as [|[i a] m IH]; simpl; rewrite ?insert_ok, ?IH; ring. Qed.
Fixpoint order (m k : monomial) :=
  match m, k with
  | [], [] => Eq | [], _ => Lt | _, [] => Gt
  | (i, a) :: m, (j, b) :: k =>
      match (i ?= j)%nat with Eq => match (a ?= b)%Q with Eq => order m k | c => c end | c => c end
  end.
Lemma order_ok m : forall k, order m k = Eq -> of_monomial m = of_monomial k.
Proof.
  induction m as [|[i a] m IH]; intros [|[j b] k]; simpl; try easy.
  destruct (Nat.compare_spec i j) as [->| |], (Qcompare_spec a b) as [E| |]; try easy.
  intros ->%IH. now rewrite !num_Q2R, (Qeq_eqR _ _ E).
Qed.
Fixpoint sum (p : polynomial) : polynomial -> polynomial :=
  match p with
  | [] => fun q => q
  | (c, m) :: p' => fix with_p q :=
      match q with
      | [] => p
      | (d, k) :: q' =>
          match order m k with
          | Lt => (c, m) :: sum p' q
          | Gt => (d, k) :: with_p q'
          | Eq => if Qeq_bool (qadd c d) 0 then sum p' q' else (qadd c d, m) :: sum p' q'
          end
      end
  end.
Lemma sum_ok p : forall q, of_polynomial (sum p q) = of_polynomial p + of_polynomial q.
Proof.
  induction p as [|[c m] p IH]; [simpl; intros; ring|]. induction q as [|[d k] q IHq]; [simpl; ring|].
  cbn [sum] in *.
  destruct order eqn:E; [|simpl; rewrite IH; simpl; ring|cbn [of_polynomial] in *; rewrite IHq; ring].
  apply order_ok in E. destruct Qeq_bool eqn:Z; cbn [of_polynomial]; rewrite IH, E, ?num_add; [|ring].
  apply same_num in Z. rewrite num_add in Z. change (num 0) with 0 in Z.
  replace (num c) with (- num d) by lra. ring.
Qed.
Definition single c m : polynomial := if Qeq_bool c 0 then [] else [(c, m)].
Lemma single_ok c m : of_polynomial (single c m) = num c * of_monomial m.
Proof.
  unfold single. destruct Qeq_bool eqn:E; simpl; [rewrite (same_num _ _ E); change (num 0) with 0|]; ring.
Qed.
Fixpoint scaled c m (q : polynomial) :=
  match q with [] => [] | (d, k) :: q => sum [(qmul c d, merge m k)] (scaled c m q) end.
Lemma scaled_ok c m q : of_polynomial (scaled c m q) = num c * of_monomial m * of_polynomial q.
Proof.
  induction q as [|[d k] q IH]; [simpl; ring|]. cbn [scaled]. rewrite sum_ok, IH. cbn [of_polynomial].
  rewrite num_mul, merge_ok. ring.
Qed.
Fixpoint product (p q : polynomial) :=
  match p with [] => [] | (c, m) :: p => sum (scaled c m q) (product p q) end.
Lemma product_ok p q : of_polynomial (product p q) = of_polynomial p * of_polynomial q.
Proof. induction p as [|[c m] p IH]; simpl; rewrite ?sum_ok, ?scaled_ok, ?IH; ring. Qed.
Fixpoint expanded e :=
  match e with
  | Num q => single q [] | Atom i => [(1%Q, [(i, 1%Q)])] | Factor i n => [(1%Q, put i n [])]
  | Neg a => scaled (-1) [] (expanded a)
  | Add a b => sum (expanded a) (expanded b) | Mul a b => product (expanded a) (expanded b)
  end.
Lemma expanded_ok e : of_polynomial (expanded e) = eval xs e.
Proof.
  induction e; cbn [expanded eval]; rewrite ?single_ok, ?sum_ok, ?product_ok, ?scaled_ok; try congruence;
    cbn [of_polynomial]; rewrite ?put_ok, ?IHe; simpl; change (num 1) with 1; change (num (-1)) with (-1);
    rewrite ?power_1; ring.
Qed.
Fixpoint exponent i (m : monomial) :=
  match m with [] => 0%Q | (j, n) :: m => if (i =? j)%nat then n else exponent i m end.
Fixpoint raised (q : polynomial) n := match n with O => [(1%Q, [])] | S n => product q (raised q n) end.
Lemma raised_ok q n : of_polynomial (raised q n) = of_polynomial q ^ n.
Proof. induction n; cbn [raised]; rewrite ?product_ok, ?IHn; simpl; change (num 1) with 1; ring. Qed.
(* The monomial with q in the place of each whole power of atom i. *)
Fixpoint opened i q (m : monomial) : polynomial :=
  match m with
  | [] => [(1%Q, [])]
  | (j, n) :: m =>
      let k := if (i =? j)%nat then Z.to_nat (Qfloor n) else O in
      let taken := inject_Z (Z.of_nat k) in let rest := qadd n (- taken) in
      if (i =? j)%nat && may_add i rest taken then scaled 1 (insert i rest m) (raised q k)
      else scaled 1 [(j, n)] (opened i q m)
  end.
Lemma opened_ok i q m : nth i xs 0 = of_polynomial q -> of_polynomial (opened i q m) = of_monomial m.
Proof.
  intros H. induction m as [|[j n] m IH]; cbn [opened]; [simpl; change (num 1) with 1; ring|].
  destruct (_ && _) eqn:E; rewrite scaled_ok; change (num 1) with 1; [|rewrite IH; simpl; ring].
  apply andb_prop in E as [<-%Nat.eqb_eq E%may_add_ok]. rewrite num_add in E.
  rewrite num_add, num_opp in E at 1.
  replace (num n + _ + _) with (num n) in E by ring.
  cbn [of_monomial]. rewrite E, insert_ok, raised_ok, <- H, power_natural. unfold num at 3. simpl. ring.
Qed.
Fixpoint rewritten i q (p : polynomial) :=
  match p with [] => [] | (c, m) :: p => sum (scaled c [] (opened i q m)) (rewritten i q p) end.
Lemma rewritten_ok i q p : nth i xs 0 = of_polynomial q -> of_polynomial (rewritten i q p) = of_polynomial p.
Proof.
  intros. induction p as [|[c m] p IH]; simpl; rewrite ?sum_ok, ?scaled_ok, ?opened_ok, ?IH by easy; simpl;
    ring.
Qed.
Definition cleared i (p : polynomial) :=
  let k := fold_right (fun t => Z.max (- Qfloor (exponent i (snd t)))) 0%Z p in
  if no_zero (nth i kinds Any) then scaled 1 (put i (inject_Z k) []) p else p.
Lemma cleared_ok i p : of_polynomial (cleared i p) = 0 -> of_polynomial p = 0.
Proof.
  unfold cleared. destruct no_zero eqn:E; auto. rewrite scaled_ok, put_ok. set (k := fold_right _ _ _).
  assert (N : powerRZ (nth i xs 0) k <> 0).
  { apply powerRZ_NOR. specialize (signs i). destruct (nth i kinds Any); simpl in *; try easy; lra. }
  rewrite <- power_whole in N. change (num (inject_Z k)) with (IZR k). change (num 1) with 1. simpl. nra.
Qed.
Fixpoint is_zero (rules : list (nat * expr)) (p : polynomial) :=
  match p, rules with
  | [], _ => true | _, [] => false
  | _, (i, e) :: rules => is_zero rules (rewritten i (expanded e) (cleared i p))
  end.
Fixpoint given_rules (rules : list (nat * expr)) (P : Prop) :=
  match rules with [] => P | (i, e) :: rules => nth i xs 0 = eval xs e -> given_rules rules P end.
Lemma is_zero_ok rules (P : Prop) : forall p, is_zero rules p = true -> (of_polynomial p = 0 -> P) ->
  given_rules rules P.
Proof.
  induction rules as [|[i e] rules IH]; intros [|t p] E H; try easy; try (now apply H); intros X.
  - apply (IH []); auto. now destruct rules.
  - apply (IH _ E). rewrite rewritten_ok by now rewrite expanded_ok. intros Z. now apply H, (cleared_ok i).
Qed.
End Algebra.

Definition Rule (i : nat) (e : expr) := (i, e).

Fixpoint given_signs kinds (xs : list R) (P : Prop) :=
  match kinds with
  | [] => P | Any :: kinds => given_signs kinds (tl xs) P
  | k :: kinds => holds k (hd 0 xs) -> given_signs kinds (tl xs) P
  end.

Lemma identity xs kinds rules a b : is_zero kinds rules (expanded kinds (Add a (Neg b))) = true ->
  given_signs kinds xs (given_rules xs rules (eval xs a = eval xs b)).
Proof.
  intros E.
  assert (G : forall (P : Prop) ks ys, ((forall i, holds (nth i ks Any) (nth i ys 0)) -> P) ->
    given_signs ks ys P).
  { induction ks as [|k ks IH]; intros ys H; [apply H; now intros []|].
    assert (holds k (hd 0 ys) -> given_signs ks (tl ys) P).
    { intros K. apply IH. intros A. apply H. intros [|i]; [|specialize (A i)]; destruct ys; auto.
      now destruct i. }
    destruct k; simpl in *; auto. }
  apply G. intros signs. apply (is_zero_ok xs kinds signs _ _ _ E). rewrite expanded_ok by easy. simpl. lra.
Qed.
